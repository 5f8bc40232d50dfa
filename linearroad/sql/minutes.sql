-- Tolls and alerts depend only on earlier minutes, so they are computed once, when a minute begins.

CREATE PROCEDURE begin_minute(this_minute INT)
BEGIN
  DELETE FROM minute_statistics WHERE minute < this_minute - 5;
  DELETE FROM vehicles WHERE time < 60 * this_minute - 60;
  CALL find_accidents(this_minute - 1);
  CALL average_speeds();
  CALL set_tolls(this_minute - 1);
  UPDATE clock SET minute = this_minute;
END;

-- An accident is two stops at one location that overlap in ended_minute. No stop begins later, since it has just ended.
CREATE PROCEDURE find_accidents(ended_minute INT)
BEGIN
  DELETE FROM stops WHERE last_second < GREATEST(first_second, 60 * ended_minute);
  DELETE FROM accidents;
  INSERT INTO accidents
  SELECT DISTINCT a.road, a.seg
  FROM stops a JOIN stops b ON b.road = a.road AND b.pos = a.pos AND b.seg = a.seg AND b.lane = a.lane
  WHERE a.vid < b.vid AND a.first_second <= b.last_second AND b.first_second <= a.last_second;
END;

-- Fills `segments` with each Lav. Uses exact fractions, since rounded division would turn some means of 40 into 39.
CREATE PROCEDURE average_speeds()
BEGIN
  INSERT INTO speed_sums
  SELECT road, seg, 1, sixtieths, cars FROM minute_statistics
  ON DUPLICATE KEY UPDATE minutes = minutes + 1,
                          numerator = numerator * cars + sixtieths * denominator,
                          denominator = denominator * cars;

  DELETE FROM segments;
  INSERT INTO segments
  SELECT road, seg, numerator DIV (60 * minutes * denominator), 0, 0, NULL FROM speed_sums;
  DELETE FROM speed_sums;
END;

-- A slow segment over capacity has a toll, unless there is an accident in it or up to four segments downstream.
CREATE PROCEDURE set_tolls(ended_minute INT)
BEGIN
  DECLARE distance INT DEFAULT 4;

  UPDATE segments s JOIN minute_statistics m ON m.road = s.road AND m.seg = s.seg AND m.minute = ended_minute
  SET s.cars = m.cars,
      s.toll = IF(s.lav < 40 AND m.cars > 50, 2 * (m.cars - 50) * (m.cars - 50), 0);

  -- The nearest accident is written last, so it is the one reported.
  WHILE distance >= 0 DO
    INSERT INTO segments
    SELECT road, upstream, -1, 0, 0, accident
    FROM (SELECT road, seg AS accident, IF(road MOD 2 = 0, seg - distance, seg + distance) AS upstream
          FROM accidents) reach
    WHERE upstream BETWEEN 0 AND 99
    ON DUPLICATE KEY UPDATE toll = 0, accident_seg = accident;
    SET distance = distance - 1;
  END WHILE;
END;
