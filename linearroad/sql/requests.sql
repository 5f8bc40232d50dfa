-- Account balances and daily expenditures. A QID is the 32 bits of pos, without their sign.

-- A balance includes the batch's charges that precede the request, and no later ones.
CREATE PROCEDURE answer_balances()
BEGIN
  INSERT INTO balance_answers
  SELECT i.n, i.time, i.pos & 0xFFFFFFFF,
         IFNULL(a.balance, 0) + IFNULL((SELECT SUM(c.toll) FROM charges c WHERE c.vid = i.vid AND c.n < i.n), 0)
  FROM input i LEFT JOIN accounts a ON a.vid = i.vid
  WHERE i.type = 2;
END;

CREATE PROCEDURE settle_charges()
BEGIN
  INSERT INTO accounts
  SELECT vid, toll FROM charges
  ON DUPLICATE KEY UPDATE balance = balance + toll;
  DELETE FROM charges;
END;

-- Braid sets @has_history, and loads historical_toll if it is true.
CREATE PROCEDURE answer_expenditures(requests INT)
BEGIN
  IF @has_history THEN
    INSERT INTO expenditure_answers
    SELECT i.n, i.time, i.pos & 0xFFFFFFFF, h.toll
    FROM input i STRAIGHT_JOIN historical_toll h ON h.vid = i.vid AND h.day = i.seg AND h.xway = i.xway
    WHERE i.type = 3;
    SET requests = requests - ROW_COUNT();
    CALL add_to_counter('unmatched_requests', requests);
  ELSE
    CALL add_to_counter('skipped_expenditure_requests', requests);
  END IF;
END;
