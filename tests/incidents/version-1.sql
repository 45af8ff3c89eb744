-- An incident file of format version 1, recorded from the composed first week of tests/fleet.py. Never record it again.
PRAGMA application_id = 1280595273;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE incident (
        id INTEGER PRIMARY KEY,
        key TEXT NOT NULL UNIQUE,
        cause TEXT NOT NULL,
        is_known INTEGER NOT NULL,
        is_counted INTEGER NOT NULL,
        title TEXT NOT NULL DEFAULT '',
        owner TEXT NOT NULL DEFAULT 'unknown',
        advice TEXT NOT NULL DEFAULT '',
        example_job TEXT NOT NULL DEFAULT '',
        example TEXT NOT NULL DEFAULT '',
        example_time REAL,
        solved_as_of REAL
    );
INSERT INTO "incident" VALUES(1,'mmcloud.volume-quota','mmcloud.volume-quota',1,0,'The account''s volume quota is used up','account','Raise the regional quota, or run fewer jobs at once.','j00000000000000000003','job.events:3: 2024-02-20T10:10:02.000: i-0000000000000001e is interrrupted, will recover
job.events:6: 2024-02-20T10:10:44.000: Failed to create volume via [ip-1] with token=[secret-1]: VolumeLimitExceeded
job.events:7: 2024-02-20T10:10:45.000: Job status changed: [Floating -> FailToComplete]',1708423845.0,1708423845.0);
INSERT INTO "incident" VALUES(2,'mmcloud.no-snapshot','mmcloud.no-snapshot',1,0,'The instance was lost before a snapshot was taken','cloud','Resubmit. Raising cloud.handleRebalanceMemThreshold (64 by default) makes this rarer.','j00000000000000000004','job.events:3: 2024-02-21T05:10:02.000: Failed to poll job status from i-00000000000000028, error: context deadline exceeded
job.events:4: 2024-02-21T05:10:03.000: Instance i-00000000000000028 is preempted, try to recover host
job.events:6: 2024-02-21T05:10:05.000: No snapshots found for job to recover
job.events:12: 2024-02-21T05:13:32.000: Job status changed: [Executing -> FailToComplete]
job.events:13: 2024-02-21T05:13:32.000: Job failed. Failed to restore: exit status 125 (code: 9011)',1708492412.0,NULL);
CREATE TABLE note (
        id INTEGER PRIMARY KEY,
        incident INTEGER NOT NULL REFERENCES incident,
        time REAL NOT NULL,
        text TEXT NOT NULL
    );
INSERT INTO "note" VALUES(1,1,1.79850971416685509679e+09,'Quota raised');
CREATE TABLE occurrence (
        id INTEGER PRIMARY KEY,
        incident INTEGER NOT NULL REFERENCES incident,
        system TEXT NOT NULL,
        job TEXT NOT NULL,
        node TEXT NOT NULL,
        time REAL NOT NULL,
        has_logged_time INTEGER NOT NULL,
        evidence_digest TEXT NOT NULL,
        path_digest TEXT NOT NULL,
        line_count INTEGER NOT NULL,
        vagueness INTEGER NOT NULL
    );
INSERT INTO "occurrence" VALUES(1,1,'mmcloud','j00000000000000000002','',1708416645.0,1,'93215d56206cc1e5','dd9d97b7e9e5a1bd',7,0);
INSERT INTO "occurrence" VALUES(2,1,'mmcloud','j00000000000000000001','',1708420245.0,1,'621cad6fa0a64103','3d488de90519b272',7,0);
INSERT INTO "occurrence" VALUES(3,1,'mmcloud','j00000000000000000003','',1708423845.0,1,'102eb8bfd551a634','d48dabe06eee14a9',7,0);
INSERT INTO "occurrence" VALUES(4,2,'mmcloud','j00000000000000000005','r5.xlarge in us-east-1b',1708488812.0,1,'59ce0585b1eff81f','b005e0b617867ef5',13,0);
INSERT INTO "occurrence" VALUES(5,2,'mmcloud','j00000000000000000004','r5.xlarge in us-east-1b',1708492412.0,1,'e64d3676a259b239','1c314fe3997906cd',13,0);
CREATE INDEX occurrence_by_job ON occurrence (job);
CREATE INDEX occurrence_by_time ON occurrence (incident, time, job, node);
CREATE INDEX occurrence_by_node ON occurrence (incident, node, time);
COMMIT;
