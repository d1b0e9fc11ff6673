-- A database as version 1 wrote it, from simulated recordings. Every later release must open it unchanged.
BEGIN TRANSACTION;
CREATE TABLE destinations (name TEXT PRIMARY KEY, sent INTEGER NOT NULL);
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    pump TEXT NOT NULL, time REAL NOT NULL, kind TEXT NOT NULL, level TEXT NOT NULL, previous TEXT NOT NULL,
    text TEXT NOT NULL, reading INTEGER,
    open INTEGER NOT NULL,          -- waits for someone to acknowledge it
    acknowledged REAL, note TEXT
);
INSERT INTO "events" VALUES(1,'P1',1.79889684599209427832e+09,'level','watch','ok','P1 went from ok to watch: deviation 13.69, RMS on channel 1 +13.5 dB, diagnosed as worn.',1,0,1798896846.045,'Oil sample taken.');
CREATE TABLE files (
    folder BLOB NOT NULL, name BLOB NOT NULL, inode TEXT NOT NULL, size INTEGER NOT NULL,
    modified INTEGER NOT NULL, ending BLOB, reading INTEGER,
    PRIMARY KEY (folder, name)
);
CREATE TABLE identity(name);
INSERT INTO "identity" VALUES('swashplate94db881c1a25');
CREATE TABLE labels (
    reading INTEGER PRIMARY KEY, pump TEXT NOT NULL, label TEXT NOT NULL, time REAL NOT NULL
);
INSERT INTO "labels" VALUES(1,'P1','worn',1.79889684603402209284e+09);
CREATE TABLE pumps (
    name TEXT PRIMARY KEY,
    level TEXT NOT NULL DEFAULT 'ok',
    trouble TEXT,                   -- 'silent', 'unscored' or NULL
    heard REAL NOT NULL,            -- when the last reading arrived
    judged REAL NOT NULL,           -- the same, for a reading that could move the level
    pace REAL NOT NULL DEFAULT 0,   -- a long but usual time between its readings
    since REAL NOT NULL DEFAULT 0,  -- when a new baseline was last asked for
    relearning INTEGER NOT NULL DEFAULT 0,  -- from how many readings, until it is learnt
    learnt INTEGER NOT NULL DEFAULT 0  -- whether a baseline was learnt here
);
INSERT INTO "pumps" VALUES('P1','watch',NULL,1.79889684602675294878e+09,1.79889684602675294878e+09,60.0,0.0,0,0);
CREATE TABLE readings (
    id INTEGER PRIMARY KEY,
    pump TEXT NOT NULL, digest BLOB NOT NULL, name TEXT NOT NULL, source TEXT NOT NULL,
    time REAL NOT NULL, status TEXT NOT NULL,
    concern REAL,                   -- the deviation, or what stands for it where there is only a model
    level TEXT NOT NULL DEFAULT 'ok',
    alarm TEXT NOT NULL DEFAULT '{}',  -- JSON: the alarm rule's state after this reading
    findings TEXT NOT NULL,         -- JSON: what the sender, the baseline and the model said
    UNIQUE (pump, digest)
);
INSERT INTO "readings" VALUES(1,'P1',X'4F71104325842835F102287BEAA7D562','0.wav','http',1714521600.0,'scored',1.36931391968934264009e+01,'watch','{"baseline":{"level":"watch","runs":{"over watch":[1,1714521600.0],"over alarm":[1,1714521600.0]},"held":{},"sittings":[0,1],"last_s":1714521600.0,"baseline_since":null},"model":{"level":"watch","runs":{"over watch":[1,1714521600.0],"over alarm":[1,1714521600.0]},"held":{},"sittings":[0,1],"last_s":1714521600.0,"baseline_since":null}}','{"facts":{"time":"2024-05-01T00:00:00+00:00"},"status":"scored","baseline":{"file":"0.wav","pump":"P1","time":"2024-05-01T00:00:00+00:00","status":"scored","reason":"","failed":false,"deviation":13.693139196893426,"severity":3.089759532152868,"regime":"","changes":[{"name":"RMS","channel":"channel 1","amount":13.5,"unit":"dB"},{"name":"19-190 Hz","channel":"channel 1","amount":20.1,"unit":"dB"},{"name":"240-3600 Hz","channel":"channel 1","amount":18.8,"unit":"dB"}],"baseline_since":null},"verdict":{"file":"0.wav","status":"diagnosed","state":"worn","probabilities":{"healthy":0.006410256410256411,"whining":0.006410256410256411,"worn":0.9871794871794871},"reason":"Fits worn rather than healthy, by spectrum lines.","novelty":0.7070196866989136,"views":{"spectrum lines":0.9999969911713908,"classic indicators":1.7258844644331498e-06,"spectrum shape":8.222522288827362e-07,"image texture":2.6947452702507186e-07,"envelope spectrum shape":1.9117571228673262e-07,"whitened envelope lines":3.9844906787503973e-11,"envelope lines":1.831753344016277e-12},"rpm":null,"pumping_hz":null,"grades":[],"lines":[],"time":"2024-05-01T00:00:00+00:00","notes":[]},"version":1,"vote":[2.0,1.1111111111111112]}');
INSERT INTO "readings" VALUES(2,'P1',X'56D4AF65701C26DF20BD4021EDA95B6E','recording.wav','http',1714521660.0,'bad_signal',NULL,'watch','{"baseline":{"level":"watch","runs":{"over watch":[1,1714521600.0],"over alarm":[1,1714521600.0]},"held":{},"sittings":[0,1],"last_s":1714521600.0,"baseline_since":null},"model":{"level":"watch","runs":{"over watch":[1,1714521600.0],"over alarm":[1,1714521600.0]},"held":{},"sittings":[0,1],"last_s":1714521600.0,"baseline_since":null}}','{"facts":{"time":"2024-05-01T00:01:00+00:00"},"status":"bad_signal","reason":"channel 1 is flat. Check the sensor and its cable, or leave it out with --channels.","baseline":{"file":"recording.wav","pump":"P1","time":"2024-05-01T00:01:00+00:00","status":"bad_signal","reason":"channel 1 is flat. Check the sensor and its cable, or leave it out with --channels.","failed":false,"deviation":null,"severity":null,"regime":"","changes":[],"baseline_since":null},"verdict":{"file":"recording.wav","status":"bad_signal","state":null,"probabilities":null,"reason":"channel 1 is flat. Check the sensor and its cable, or leave it out with --channels.","novelty":null,"views":{},"rpm":null,"pumping_hz":null,"grades":[],"lines":[],"time":"2024-05-01T00:01:00+00:00","notes":[]},"version":1}');
INSERT INTO "readings" VALUES(3,'P1',X'4B50C376A535933197D678DAD4547D63','2.wav','http',1714521720.0,'scored',1.36104673264909195042e+01,'watch','{"baseline":{"level":"watch","runs":{"over watch":[2,1714521600.0],"over alarm":[2,1714521600.0]},"held":{},"sittings":[0,2],"last_s":1714521720.0,"baseline_since":null},"model":{"level":"watch","runs":{"over watch":[2,1714521600.0],"over alarm":[2,1714521600.0]},"held":{},"sittings":[0,2],"last_s":1714521720.0,"baseline_since":null}}','{"facts":{"time":"2024-05-01T00:02:00+00:00"},"status":"scored","baseline":{"file":"2.wav","pump":"P1","time":"2024-05-01T00:02:00+00:00","status":"scored","reason":"","failed":false,"deviation":13.61046732649092,"severity":3.1294546576833806,"regime":"","changes":[{"name":"RMS","channel":"channel 1","amount":13.5,"unit":"dB"},{"name":"240-3600 Hz","channel":"channel 1","amount":18.7,"unit":"dB"},{"name":"19-190 Hz","channel":"channel 1","amount":17.6,"unit":"dB"}],"baseline_since":null},"verdict":{"file":"2.wav","status":"diagnosed","state":"worn","probabilities":{"healthy":0.006410256410256411,"whining":0.006410256410256411,"worn":0.9871794871794871},"reason":"Fits worn rather than healthy, by spectrum lines.","novelty":0.7483724355697632,"views":{"spectrum lines":0.9999971907759654,"classic indicators":1.7015445253170254e-06,"spectrum shape":7.634641591141999e-07,"image texture":2.0162142782674337e-07,"envelope spectrum shape":1.4256151517168306e-07,"whitened envelope lines":2.933993090308103e-11,"envelope lines":3.067392118319401e-12},"rpm":null,"pumping_hz":null,"grades":[],"lines":[],"time":"2024-05-01T00:02:00+00:00","notes":[]},"version":1,"vote":[2.0,1.1111111111111112]}');
CREATE TABLE refusals (
    id INTEGER PRIMARY KEY, time REAL NOT NULL, source TEXT NOT NULL, name TEXT NOT NULL, reason TEXT NOT NULL
);
CREATE TABLE versions (
    id INTEGER PRIMARY KEY,
    origin TEXT NOT NULL,           -- digest of the configured model that it was retrained from
    file TEXT,                      -- NULL for that model itself
    time REAL NOT NULL, labels INTEGER NOT NULL, held_out TEXT NOT NULL,
    chosen INTEGER NOT NULL DEFAULT 0  -- the highest is in use
);
INSERT INTO "versions" VALUES(1,'e960c0f443e8692e',NULL,1.79889684589212894439e+09,0,'{"method": "auto", "balanced_accuracy": 1.0, "split": "whole recordings held out (no --group-by), in 5 folds", "recall": {"healthy": 1.0, "whining": 1.0, "worn": 1.0}, "answered": 1.0, "wrong_when_answered": 0.0, "grade_error": null, "confusion": {"healthy": {"healthy": 8, "whining": 0, "worn": 0}, "whining": {"healthy": 0, "whining": 8, "worn": 0}, "worn": {"healthy": 0, "whining": 0, "worn": 8}}, "intervals": {"balanced_accuracy": [0.8620194241710247, 1.0], "answered": [0.8620194241710247, 1.0], "wrong_when_answered": [0.0, 0.13798057582897535], "recall": {"healthy": [0.6755843804891231, 1.0], "whining": [0.6755843804891231, 1.0], "worn": [0.6755843804891231, 1.0]}}, "clips": 24, "units": 24, "notes": []}',0);
CREATE TABLE waveforms (
    reading INTEGER PRIMARY KEY, pump TEXT NOT NULL, file TEXT NOT NULL, stored REAL NOT NULL,
    purpose TEXT NOT NULL           -- 'recent', 'evidence' or 'learning'
);
INSERT INTO "waveforms" VALUES(1,'P1','waveforms/fbeae7c18667b698/4f71104325842835f102287beaa7d562.wav',1.79889684599211335186e+09,'evidence');
INSERT INTO "waveforms" VALUES(2,'P1','waveforms/fbeae7c18667b698/56d4af65701c26df20bd4021eda95b6e.wav',1.79889684601193141936e+09,'recent');
INSERT INTO "waveforms" VALUES(3,'P1','waveforms/fbeae7c18667b698/4b50c376a535933197d678dad4547d63.wav',1.79889684602673149103e+09,'recent');
CREATE INDEX readings_in_time ON readings (pump, time, id, concern);
CREATE INDEX waveforms_by_pump ON waveforms (pump);
CREATE INDEX events_by_pump ON events (pump, id);
CREATE INDEX open_events ON events (pump) WHERE open;
CREATE INDEX files_by_inode ON files (inode);
COMMIT;
PRAGMA user_version = 1;
