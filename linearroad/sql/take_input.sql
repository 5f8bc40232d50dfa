-- The entry point that Braid calls. Answers the rows in `input`, then empties that table.
CREATE PROCEDURE take_input()
BEGIN
  DECLARE now INT;
  DECLARE reports_left, balance_requests, expenditure_requests, travel_requests, taken INT;

  SELECT MAX(time), SUM(type = 0), SUM(type = 2), SUM(type = 3), SUM(type = 4)
  INTO now, reports_left, balance_requests, expenditure_requests, travel_requests
  FROM input;

  IF now DIV 60 > (SELECT minute FROM clock) THEN
    CALL begin_minute(now DIV 60);
  END IF;

  -- A vehicle that reports twice in a second needs a second round, since each report depends on the one before.
  WHILE reports_left > 0 DO
    CALL pair_reports(now);
    CALL count_visits(now DIV 60);
    CALL note_stops(now);
    CALL charge_and_notify(now);
    CALL move_vehicles(now);
    SELECT COUNT(*) INTO taken FROM reports;
    SET reports_left = reports_left - taken;
    IF reports_left > 0 THEN
      DELETE input FROM input JOIN reports r ON r.road = 2 * input.xway + input.dir AND r.vid = input.vid
      WHERE r.n = input.n;
    END IF;
    DELETE FROM reports;
  END WHILE;

  IF balance_requests > 0 THEN
    CALL answer_balances();
  END IF;
  CALL settle_charges();
  IF expenditure_requests > 0 THEN
    CALL answer_expenditures(expenditure_requests);
  END IF;
  CALL add_to_counter('skipped_travel_requests', travel_requests);
  DELETE FROM input;
END;

CREATE PROCEDURE add_to_counter(counter VARBINARY(40), amount BIGINT)
BEGIN
  IF amount > 0 THEN
    INSERT INTO counters VALUES (counter, amount) ON DUPLICATE KEY UPDATE total = total + amount;
  END IF;
END;
