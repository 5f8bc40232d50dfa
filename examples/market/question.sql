-- What market.yaml asks, in plain SQL. Run it in the directory that make-data filled.
CREATE TEMPORARY TABLE trades (time DATETIME(3), symbol VARCHAR(16), price DECIMAL(10,2), size INT);
CREATE TEMPORARY TABLE all_usual (symbol VARCHAR(16) PRIMARY KEY, name VARCHAR(80), low DECIMAL(10,2), high DECIMAL(10,2));
LOAD DATA LOCAL INFILE 'trades.csv' INTO TABLE trades FIELDS TERMINATED BY ',' IGNORE 1 LINES;
LOAD DATA LOCAL INFILE 'usual.csv' INTO TABLE all_usual FIELDS TERMINATED BY ',' ENCLOSED BY '"' IGNORE 1 LINES;

SELECT minute, symbol, name, trades, volume, mean, low, high
FROM (SELECT DATE_FORMAT(time, '%Y-%m-%dT%H:%i:00Z') AS minute, symbol,
             COUNT(*) AS trades, SUM(size) AS volume, AVG(price) AS mean
      FROM trades GROUP BY minute, symbol) AS minutes
JOIN all_usual USING (symbol)
WHERE mean < low OR mean > high;
