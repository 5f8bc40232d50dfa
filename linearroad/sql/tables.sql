-- The state of Linear Road. No table names a storage engine, so each uses the one configured for the run. A road is 2 *
-- XWay + Dir. Minutes count from 0. Speeds are in sixtieths, so every visit's mean is an integer.

-- The current batch: rows of lr.events, all of one second, numbered by n in input order. A request stores its QID in
-- pos, and its Day in seg.
CREATE TABLE input (
  n BIGINT NOT NULL,
  type TINYINT NOT NULL,
  time INT NOT NULL,
  vid INT UNSIGNED NOT NULL,
  speed TINYINT NOT NULL,
  xway SMALLINT UNSIGNED NOT NULL,
  lane TINYINT NOT NULL,
  dir TINYINT NOT NULL,
  seg TINYINT NOT NULL,
  pos INT NOT NULL
);

CREATE TABLE clock (minute INT NOT NULL);
INSERT INTO clock VALUES (0);

-- Each vehicle's latest report on each road.
CREATE TABLE vehicles (
  road INT NOT NULL,
  vid INT UNSIGNED NOT NULL,
  time INT NOT NULL,
  seg TINYINT NOT NULL,
  lane TINYINT NOT NULL,
  pos INT NOT NULL,
  reports_in_place TINYINT NOT NULL,  -- up to 4, which means stopped
  visit_reports TINYINT NOT NULL,     -- up to 6
  visit_speed SMALLINT NOT NULL,      -- the sum over those reports
  quote BIGINT NOT NULL,
  PRIMARY KEY (road, vid)
);

-- The reports being applied, at most one per vehicle and road, each with the vehicle's previous state.
CREATE TABLE reports (
  n BIGINT NOT NULL,
  road INT NOT NULL,
  vid INT UNSIGNED NOT NULL,
  speed TINYINT NOT NULL,
  seg TINYINT NOT NULL,
  lane TINYINT NOT NULL,
  pos INT NOT NULL,
  irregular BOOL NOT NULL,
  enters BOOL NOT NULL,
  was_stopped BOOL NOT NULL,
  reports_in_place TINYINT NOT NULL,
  earlier_reports TINYINT NOT NULL,  -- of its visit
  earlier_speed SMALLINT NOT NULL,
  standing_quote BIGINT NOT NULL,
  PRIMARY KEY (road, vid)
);

-- The seconds at whose end a vehicle is stopped on a travel lane.
CREATE TABLE stops (
  road INT NOT NULL,
  vid INT UNSIGNED NOT NULL,
  seg TINYINT NOT NULL,
  lane TINYINT NOT NULL,
  pos INT NOT NULL,
  first_second BIGINT NOT NULL,
  last_second BIGINT NOT NULL,
  KEY (road, vid),
  KEY (road, pos)
);

-- The segments that had an accident in the minute before this one.
CREATE TABLE accidents (
  road INT NOT NULL,
  seg TINYINT NOT NULL
);

CREATE TABLE minute_statistics (
  road INT NOT NULL,
  seg TINYINT NOT NULL,
  minute INT NOT NULL,
  cars BIGINT NOT NULL,
  sixtieths BIGINT NOT NULL,  -- the sum of the visits' speeds
  PRIMARY KEY (road, seg, minute)
);

-- The sum of a segment's mean speeds in the last five minutes, as an exact fraction.
CREATE TABLE speed_sums (
  road INT NOT NULL,
  seg TINYINT NOT NULL,
  minutes TINYINT NOT NULL,
  numerator DECIMAL(65) NOT NULL,
  denominator DECIMAL(65) NOT NULL,
  PRIMARY KEY (road, seg)
);

-- Each segment's status in this minute. A segment without a row has no traffic and no toll.
CREATE TABLE segments (
  road INT NOT NULL,
  seg TINYINT NOT NULL,
  lav TINYINT NOT NULL,
  cars BIGINT NOT NULL,
  toll BIGINT NOT NULL,
  accident_seg TINYINT,
  PRIMARY KEY (road, seg)
);

-- The batch's charges, which are not yet in the accounts.
CREATE TABLE charges (
  n BIGINT NOT NULL,
  vid INT UNSIGNED NOT NULL,
  toll BIGINT NOT NULL,
  KEY (vid)
);

CREATE TABLE accounts (
  vid INT UNSIGNED NOT NULL PRIMARY KEY,
  balance BIGINT NOT NULL
);

-- Braid collects the answers after each second, and the counters with them.
CREATE TABLE toll_answers (
  n BIGINT NOT NULL,
  vid INT UNSIGNED NOT NULL,
  time INT NOT NULL,
  lav TINYINT NOT NULL,
  toll BIGINT NOT NULL
);

CREATE TABLE accident_answers (
  n BIGINT NOT NULL,
  time INT NOT NULL,
  vid INT UNSIGNED NOT NULL,
  seg TINYINT NOT NULL
);

CREATE TABLE balance_answers (
  n BIGINT NOT NULL,
  time INT NOT NULL,
  qid INT UNSIGNED NOT NULL,
  balance BIGINT NOT NULL
);

CREATE TABLE expenditure_answers (
  n BIGINT NOT NULL,
  time INT NOT NULL,
  qid INT UNSIGNED NOT NULL,
  toll BIGINT NOT NULL
);

CREATE TABLE counters (
  name VARBINARY(40) NOT NULL PRIMARY KEY,
  total BIGINT NOT NULL
);
