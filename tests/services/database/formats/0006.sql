BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
CREATE TABLE food_deliveries (
	server_id VARCHAR NOT NULL,
	kind VARCHAR NOT NULL,
	subject VARCHAR NOT NULL,
	user_id VARCHAR NOT NULL,
	payload VARCHAR NOT NULL,
	state VARCHAR NOT NULL,
	due_at DATETIME NOT NULL,
	leased_until DATETIME,
	attempt_count INTEGER NOT NULL,
	PRIMARY KEY (server_id, kind, subject, user_id)
);
INSERT INTO "food_deliveries" VALUES('discord:100','reminder','e76ddbb31225d2d5','discord:1','','','2099-03-08 16:00:00.000000',NULL,0);
CREATE TABLE food_links (
	server_id VARCHAR NOT NULL,
	server_name VARCHAR NOT NULL,
	token VARCHAR NOT NULL,
	PRIMARY KEY (server_id),
	UNIQUE (token)
);
INSERT INTO "food_links" VALUES('discord:100','Campus','2_QqIVC3et0aSG8QSX1hOWMv2SmydI9s');
CREATE TABLE food_listings (
	id VARCHAR NOT NULL,
	server_id VARCHAR NOT NULL,
	channel_id VARCHAR NOT NULL,
	parent_channel_id VARCHAR NOT NULL,
	message_id VARCHAR NOT NULL,
	link VARCHAR NOT NULL,
	author_id VARCHAR NOT NULL,
	added_by_id VARCHAR NOT NULL,
	public BOOLEAN NOT NULL,
	details JSON NOT NULL,
	source_fingerprint VARCHAR NOT NULL,
	scheduled_id VARCHAR,
	listed_at DATETIME NOT NULL,
	ends_at DATETIME NOT NULL, source_details JSON, content_hash VARCHAR DEFAULT '' NOT NULL, status VARCHAR DEFAULT 'active' NOT NULL, snapshot JSON,
	PRIMARY KEY (id),
	CONSTRAINT uq_food_listings_once UNIQUE (server_id, message_id, channel_id, source_fingerprint)
);
INSERT INTO "food_listings" VALUES('e76ddbb31225d2d5','discord:100','discord:10','discord:10','1000','https://discord.com/channels/100/10/1000','discord:1','',1,'{"start": "2099-03-08T17:00:00+01:00", "end": "2099-03-08T18:00:00+01:00", "timing": "stated", "end_stated": false, "foods": ["waffles"], "probability": 0.9, "awkwardness": 0.2, "awkward_words": ["help yourself"], "location": "Room 18"}','cda3182fe45322ac',NULL,'2027-01-05 19:08:30.633489','2099-03-08 17:00:00.000000',NULL,'','active',NULL);
CREATE TABLE food_notices (
	server_id VARCHAR NOT NULL,
	kind VARCHAR NOT NULL,
	subject VARCHAR NOT NULL,
	sent_at DATETIME NOT NULL,
	kept_until DATETIME NOT NULL,
	PRIMARY KEY (server_id, kind, subject)
);
INSERT INTO "food_notices" VALUES('discord:100','ping','436aacae3b61ceb6','2027-01-05 19:08:30.664037','2099-03-08 16:00:00.000000');
CREATE TABLE food_subscriptions (
	server_id VARCHAR NOT NULL,
	user_id VARCHAR NOT NULL,
	preferences JSON NOT NULL,
	PRIMARY KEY (server_id, user_id)
);
CREATE TABLE inbox_messages (
	user_id VARCHAR NOT NULL,
	id VARCHAR NOT NULL,
	created_at DATETIME NOT NULL,
	payload TEXT,
	PRIMARY KEY (user_id, id)
);
CREATE TABLE jobs (
	id VARCHAR NOT NULL,
	"exclusive" VARCHAR,
	done FLOAT NOT NULL,
	step VARCHAR NOT NULL,
	cancelled BOOLEAN NOT NULL,
	seen_at DATETIME NOT NULL,
	PRIMARY KEY (id),
	UNIQUE ("exclusive")
);
CREATE TABLE model_versions (
	feature VARCHAR NOT NULL,
	number INTEGER NOT NULL,
	rolled_back BOOLEAN NOT NULL,
	record TEXT NOT NULL,
	checksum VARCHAR NOT NULL,
	archive BLOB NOT NULL,
	PRIMARY KEY (feature, number)
);
INSERT INTO "model_versions" VALUES('topics',1,0,'{"created_at":"2027-01-05T00:00:00Z","dataset":"tickets.csv","dataset_sha256":"0000000000000000000000000000000000000000000000000000000000000000","rows":90,"figure":"First topic right","before":0.1,"after":0.9,"basis":"0000000000000000000000000000000000000000000000000000000000000000","format":1}','a63ee5be6a9a5752a004425bcfc7f59878507e5f1766b2e51792c8e3636b9f66',X'504B03041400000000000F99255E00000000000000000000000009000000726F77732E6B657973504B010214031400000000000F99255E000000000000000000000000090000000000000000000000800100000000726F77732E6B657973504B0506000000000100010037000000270000000000');
CREATE TABLE opt_outs (
	user_id VARCHAR NOT NULL,
	listener VARCHAR NOT NULL,
	PRIMARY KEY (user_id, listener)
);
INSERT INTO "opt_outs" VALUES('discord:1','next');
CREATE TABLE server_settings (
	server_id VARCHAR NOT NULL,
	settings JSON NOT NULL,
	PRIMARY KEY (server_id)
);
INSERT INTO "server_settings" VALUES('discord:100','{"listeners": {"discord:10": ["food"]}, "time_zone": "Europe/Oslo", "day_first": true, "food_role_id": "77", "missing_since": null, "disabled_commands": ["next"]}');
CREATE TABLE server_settings_revision (
	revision INTEGER NOT NULL
);
INSERT INTO "server_settings_revision" VALUES(0);
CREATE TABLE write_probe (
	written_at DATETIME
);
INSERT INTO "write_probe" VALUES(NULL);
CREATE INDEX ix_food_listings_ends_at ON food_listings (ends_at);
CREATE INDEX ix_food_deliveries_due_at ON food_deliveries (due_at);
COMMIT;
