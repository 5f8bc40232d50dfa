-- Position report processing. Each procedure works on all of `reports` at once.

-- Fills `reports` with each vehicle's first report in `input`, joined with its previous report, if any.
CREATE PROCEDURE pair_reports(now INT)
BEGIN
  DECLARE oldest_previous INT DEFAULT now - 60;
  DECLARE on_the_beat INT DEFAULT now - 30;
  DECLARE minute_began INT DEFAULT now - now MOD 60;

  INSERT INTO reports
  SELECT i.n, i.road, i.vid, i.speed, i.seg, i.lane, i.pos,
         i.off_road OR IFNULL(v.time <> on_the_beat, FALSE),
         NOT (v.seg <=> i.seg),
         v.reports_in_place <=> 4,
         IF(v.pos = i.pos AND v.lane = i.lane, LEAST(v.reports_in_place + 1, 4), 1),
         IF(v.time >= minute_began AND v.seg = i.seg, v.visit_reports, 0),
         IF(v.time >= minute_began AND v.seg = i.seg, v.visit_speed, 0),
         IFNULL(v.quote, 0)
  FROM (SELECT n, 2 * xway + dir AS road, vid, speed, LEAST(GREATEST(seg, 0), 99) AS seg, lane, pos,
               seg NOT BETWEEN 0 AND 99 AS off_road
        FROM input WHERE type = 0) i
  LEFT JOIN vehicles v ON v.road = i.road AND v.vid = i.vid AND v.time >= oldest_previous
  ORDER BY i.n
  ON DUPLICATE KEY UPDATE reports.n = reports.n;

  CALL add_to_counter('irregular_reports', (SELECT COUNT(*) FROM reports WHERE irregular));
END;

-- A report begins a visit, or replaces its visit's mean speed with a new one. Only the first six count.
CREATE PROCEDURE count_visits(this_minute INT)
BEGIN
  INSERT INTO minute_statistics
  SELECT road, seg, this_minute, new_cars, more_sixtieths
  FROM (SELECT road, seg, earlier_reports = 0 AS new_cars,
               60 * (earlier_speed + speed) DIV (earlier_reports + 1)
                 - 60 * earlier_speed DIV GREATEST(earlier_reports, 1) AS more_sixtieths
        FROM reports WHERE earlier_reports < 6) visits
  ON DUPLICATE KEY UPDATE cars = cars + new_cars, sixtieths = sixtieths + more_sixtieths;
END;

-- A stop lasts 30 seconds, unless the vehicle's next report comes sooner.
CREATE PROCEDURE note_stops(now BIGINT)
BEGIN
  UPDATE reports r STRAIGHT_JOIN stops s ON s.road = r.road AND s.vid = r.vid
  SET s.last_second = now - 1
  WHERE r.was_stopped AND s.last_second >= now;

  INSERT INTO stops
  SELECT road, vid, seg, lane, pos, now, now + 29
  FROM reports WHERE reports_in_place = 4 AND lane BETWEEN 1 AND 3;
END;

-- A vehicle that enters a segment pays for the one that it left, and is notified of the new toll unless it is exiting.
CREATE PROCEDURE charge_and_notify(now INT)
BEGIN
  INSERT INTO charges
  SELECT n, vid, standing_quote FROM reports WHERE enters AND standing_quote > 0;

  INSERT INTO toll_answers
  SELECT r.n, r.vid, now, IFNULL(s.lav, -1), IFNULL(s.toll, 0)
  FROM reports r LEFT JOIN segments s ON s.road = r.road AND s.seg = r.seg
  WHERE r.enters AND r.lane <> 4;

  INSERT INTO accident_answers
  SELECT r.n, now, r.vid, s.accident_seg
  FROM reports r STRAIGHT_JOIN segments s ON s.road = r.road AND s.seg = r.seg
  WHERE r.enters AND r.lane <> 4 AND s.accident_seg IS NOT NULL;
END;

-- Each report becomes its vehicle's latest. The exit lane cancels the quote.
CREATE PROCEDURE move_vehicles(now INT)
BEGIN
  REPLACE INTO vehicles
  SELECT r.road, r.vid, now, r.seg, r.lane, r.pos, r.reports_in_place,
         LEAST(r.earlier_reports + 1, 6),
         r.earlier_speed + IF(r.earlier_reports < 6, r.speed, 0),
         CASE WHEN r.lane = 4 THEN 0 WHEN r.enters THEN IFNULL(s.toll, 0) ELSE r.standing_quote END
  FROM reports r LEFT JOIN segments s ON r.enters AND s.road = r.road AND s.seg = r.seg;
END;
