BEGIN TRANSACTION;
CREATE TABLE adsopt_format (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT adsopt_format_pkc PRIMARY KEY (version_num)
);
INSERT INTO "adsopt_format" VALUES('0001');
CREATE TABLE bid_anchors (
	hotel_id VARCHAR(128) NOT NULL, 
	metasearch VARCHAR(32) NOT NULL, 
	user_country VARCHAR(8) NOT NULL, 
	device VARCHAR(16) NOT NULL, 
	as_of DATE NOT NULL, 
	bid DOUBLE NOT NULL, 
	PRIMARY KEY (hotel_id, metasearch, user_country, device, as_of)
);
INSERT INTO "bid_anchors" VALUES('0001','google','IT','desktop','2026-06-15',1.2);
CREATE TABLE bid_limits (
	hotel_id VARCHAR(128) NOT NULL, 
	metasearch VARCHAR(32) NOT NULL, 
	user_country VARCHAR(8) NOT NULL, 
	device VARCHAR(16) NOT NULL, 
	min_bid DOUBLE, 
	max_bid DOUBLE, 
	min_budget DOUBLE, 
	max_budget DOUBLE, 
	PRIMARY KEY (hotel_id, metasearch, user_country, device)
);
CREATE TABLE bid_suggestions (
	as_of DATE NOT NULL, 
	hotel_id VARCHAR(128) NOT NULL, 
	metasearch VARCHAR(32) NOT NULL, 
	user_country VARCHAR(8) NOT NULL, 
	device VARCHAR(16) NOT NULL, 
	current_bid DOUBLE, 
	suggested_bid DOUBLE, 
	base_bid DOUBLE, 
	device_multiplier DOUBLE, 
	suggested_budget DOUBLE, 
	expected_clicks DOUBLE, 
	expected_cost DOUBLE, 
	expected_revenue DOUBLE, 
	reason TEXT NOT NULL, 
	bid_in_force DOUBLE, 
	PRIMARY KEY (as_of, hotel_id, metasearch, user_country, device)
);
INSERT INTO "bid_suggestions" VALUES('2026-06-15','0001','google','IT','desktop',1.2,1.26,1.0,1.26,NULL,14.4325,14.1963,122.238,'Raised 5%, tonight''s full step: a click is worth about 8.47 and costs 0.98; the added spend should return 3.4 times itself.',1.2);
INSERT INTO "bid_suggestions" VALUES('2026-06-15','0001','google','IT','mobile',NULL,0.75,1.0,0.75,NULL,0.000116213,7.34905e-05,0.000950462,'First bid: it has never run, so it starts low.',NULL);
INSERT INTO "bid_suggestions" VALUES('2026-06-15','0001','google','IT','tablet',NULL,0.75,1.0,0.75,NULL,0.000116213,7.34905e-05,0.000950462,'First bid: it has never run, so it starts low.',NULL);
CREATE TABLE bids (
	hotel_id VARCHAR(128) NOT NULL, 
	metasearch VARCHAR(32) COLLATE "NOCASE" NOT NULL, 
	user_country VARCHAR(8) COLLATE "NOCASE" NOT NULL, 
	device VARCHAR(16) COLLATE "NOCASE" NOT NULL, 
	date DATE NOT NULL, 
	bid DOUBLE, 
	PRIMARY KEY (hotel_id, metasearch, user_country, device, date)
);
INSERT INTO "bids" VALUES('0001','google','IT','desktop','2025-05-11',1.0);
INSERT INTO "bids" VALUES('0001','google','IT','desktop','2026-05-16',1.2);
CREATE TABLE campaign_plans (
	as_of DATE NOT NULL, 
	hotel_id VARCHAR(128) NOT NULL, 
	metasearch VARCHAR(32) NOT NULL, 
	strategy VARCHAR(16) NOT NULL, 
	status VARCHAR(16) NOT NULL, 
	expected_cost DOUBLE, 
	expected_revenue DOUBLE, 
	roi_low DOUBLE, 
	roi_high DOUBLE, 
	reason TEXT NOT NULL, 
	currency VARCHAR(8), 
	current_cost DOUBLE, 
	current_revenue DOUBLE, 
	min_roi DOUBLE, 
	budget DOUBLE, 
	PRIMARY KEY (as_of, hotel_id, metasearch)
);
INSERT INTO "campaign_plans" VALUES('2026-06-15','0001','google','pooled','grow',14.1965,122.24,6.0519,11.7613,'The ROI floor of 6 is safely kept: these bids should give 8.6 (6.1 to 11.8), judging by 39 bookings and by similar campaigns. Higher bids would put the floor in doubt.','EUR',13.282,119.168,6.0,1000.0);
CREATE TABLE coldstart_priors (
	as_of DATE NOT NULL, 
	hotel_id VARCHAR(128) NOT NULL, 
	metasearch VARCHAR(32) NOT NULL, 
	user_country VARCHAR(8) NOT NULL, 
	device VARCHAR(16) NOT NULL, 
	bid DOUBLE NOT NULL, 
	clicks DOUBLE, 
	clicks_low DOUBLE, 
	clicks_high DOUBLE, 
	cost DOUBLE, 
	is_starting_bid BOOLEAN NOT NULL, 
	method VARCHAR(16) NOT NULL, 
	length_scale DOUBLE, 
	variance DOUBLE, 
	PRIMARY KEY (as_of, hotel_id, metasearch, user_country, device, bid)
);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.15,1.3e-05,1.0e-06,0.000282,2.0e-06,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.18,1.8e-05,1.0e-06,0.000312,3.0e-06,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.23,2.6e-05,2.0e-06,0.000358,6.0e-06,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.3,3.9e-05,4.0e-06,0.000415,1.1e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.37,5.2e-05,6.0e-06,0.000469,1.8e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.47,7.1e-05,9.0e-06,0.000541,3.0e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.6,9.3e-05,1.4e-05,0.000628,4.9e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.75,0.000116,1.9e-05,0.000713,7.3e-05,1,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.95,0.00014,2.4e-05,0.000812,0.000108,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',1.2,0.000161,2.9e-05,0.000908,0.000152,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',1.51,0.000179,3.2e-05,0.000998,0.000205,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',1.9,0.000192,3.4e-05,0.001072,0.000268,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',2.4,0.000201,3.6e-05,0.001131,0.000342,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',3.02,0.000206,3.6e-05,0.001178,0.000428,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',3.8,0.000208,3.6e-05,0.001217,0.000528,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.15,1.3e-05,1.0e-06,0.000282,2.0e-06,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.18,1.8e-05,1.0e-06,0.000312,3.0e-06,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.23,2.6e-05,2.0e-06,0.000358,6.0e-06,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.3,3.9e-05,4.0e-06,0.000415,1.1e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.37,5.2e-05,6.0e-06,0.000469,1.8e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.47,7.1e-05,9.0e-06,0.000541,3.0e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.6,9.3e-05,1.4e-05,0.000628,4.9e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.75,0.000116,1.9e-05,0.000713,7.3e-05,1,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.95,0.00014,2.4e-05,0.000812,0.000108,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',1.2,0.000161,2.9e-05,0.000908,0.000152,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',1.51,0.000179,3.2e-05,0.000998,0.000205,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',1.9,0.000192,3.4e-05,0.001072,0.000268,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',2.4,0.000201,3.6e-05,0.001131,0.000342,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',3.02,0.000206,3.6e-05,0.001178,0.000428,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',3.8,0.000208,3.6e-05,0.001217,0.000528,0,'pooled',NULL,NULL);
CREATE TABLE constraints (
	hotel_id VARCHAR(128) NOT NULL, 
	metasearch VARCHAR(32) NOT NULL, 
	min_roi DOUBLE, 
	daily_budget DOUBLE, 
	min_bid DOUBLE, 
	max_bid DOUBLE, 
	monthly_budget DOUBLE, 
	total_budget DOUBLE, 
	start_date DATE, 
	end_date DATE, 
	bid_unit VARCHAR(16), 
	bid_step DOUBLE, 
	goal VARCHAR(16) DEFAULT 'revenue', 
	active BOOLEAN DEFAULT 1, 
	PRIMARY KEY (hotel_id, metasearch)
);
INSERT INTO "constraints" VALUES('0001','google',6.0,1000.0,0.05,5.0,NULL,NULL,NULL,NULL,NULL,NULL,'revenue',1);
CREATE TABLE country_demand (
	hotel_country VARCHAR(8) NOT NULL, 
	user_country VARCHAR(8) NOT NULL, 
	last_day DATE NOT NULL, 
	figures JSON NOT NULL, 
	PRIMARY KEY (hotel_country, user_country)
);
INSERT INTO "country_demand" VALUES('IT','IT','2026-06-06','[[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 365.0, 395.0, 395.0, 423.0, 403.0, 451.0, 421.0, 387.0, 420.0, 405.0, 373.0, 428.0, 385.0, 391.0, 423.0, 437.0, 416.0, 413.0, 407.0, 397.0, 386.0, 399.0, 429.0, 436.0, 372.0, 395.0, 402.0, 416.0, 445.0, 400.0, 397.0, 407.0, 392.0, 388.0, 368.0, 394.0, 383.0, 397.0, 390.0, 427.0, 418.0, 366.0, 383.0, 394.0, 405.0, 404.0, 438.0, 399.0, 401.0, 375.0, 411.0, 411.0, 407.0, 410.0, 388.0, 425.0], [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0], [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 9.333354147871328, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]]');
CREATE TABLE country_trends (
	hotel_country VARCHAR(8) NOT NULL, 
	user_country VARCHAR(8) NOT NULL, 
	detected_on DATE NOT NULL, 
	direction INTEGER NOT NULL, 
	detector VARCHAR(16) NOT NULL, 
	started_on DATE, 
	factor DOUBLE, 
	PRIMARY KEY (hotel_country, user_country, detected_on)
);
CREATE TABLE hotels (
	hotel_id VARCHAR(128) NOT NULL, 
	country VARCHAR(8), 
	name VARCHAR(255), 
	currency VARCHAR(8), 
	average_booking_value DOUBLE, 
	PRIMARY KEY (hotel_id)
);
INSERT INTO "hotels" VALUES('0001','IT',NULL,'EUR',NULL);
CREATE TABLE market_priors (
	as_of DATE NOT NULL, 
	basis JSON NOT NULL, 
	prior JSON NOT NULL, 
	PRIMARY KEY (as_of)
);
INSERT INTO "market_priors" VALUES('2026-06-15','{"version": "0.1.0", "settings": {"tables": {"hotels": "hotels", "constraints": "constraints", "bid_limits": "bid_limits", "metasearches_countries": "metasearches_countries", "bids": "bids", "observations": "observations"}, "data": {"delay_days": 2, "window_days": 60, "memory_days": 365, "booking_completion": [0.8, 0.85, 0.89, 0.92, 0.94, 0.96, 0.97, 0.98, 0.99]}}, "newest_totals": ["14", "194", "184.11", "9"]}','{"loads": {"missed": {}}, "prior": {"stages": {"win share": {"variances": {"level by hotel": 0.4081378229486958, "level by campaign": 0.06068991300935816, "level by hotel and device": 0.01550682844775467, "level by hotel and country": 0.06068991300935815, "level by campaign and country": 0.06068991300935816, "level by sub-campaign": 0.060689913009359255, "standing by hotel": 0.0025000000000000005, "slope by campaign": 0.061088034619238465, "slope by sub-campaign": 0.15133461001368317, "bends by hotel": 0.0025000000000000005, "steps by sub-campaign": 0.07812962169471277, "drift by campaign": 0.01904820580538915, "demand by sub-campaign": 9.0, "season by campaign": 0.09, "scatter": 0.00412734208507002, "demand scatter": 0.09000000000000001, "level by market": 1.8241010668642932, "level by home": 0.053158875648493815, "level by metasearch": 0.11680142137257049, "level by device": 0.0867314410727213, "level by country": 0.08673144107272128, "level by origin": 0.08673144107272128, "standing by market": 0.25, "slope by market": 0.4445961194153159, "slope by metasearch": 0.03944180578270052, "bends by market": 0.05992759998608341, "drift by market": 0.005371196316103109, "drift by home": 0.005371196316103109, "season by market": 0.0225, "season by home": 0.0225}, "effects": {"level by market//0": [0.23676173159676037, 0.49034698375861147], "level by home/IT/0": [0.006899839146134393, 0.04925450891206784], "level by metasearch/google/0": [0.015160399253989577, 0.09947558846276527], "level by device/desktop/0": [0.011257433647670807, 0.0767988913082735], "level by device/mobile/0": [0.0, 0.08673127938625239], "level by device/tablet/0": [0.0, 0.08673127938625239], "level by country/IT/0": [0.011257433647670852, 0.07679889130827343], "level by origin/domestic/0": [0.011257433647670852, 0.07679889130827343], "standing by market//0": [0.0, 0.25], "slope by market//0": [0.15011054677171023, 0.28585036020169147], "slope by metasearch/google/0": [0.013316919581714187, 0.03758988432186676], "bends by market//0": [0.0, 0.05992757890299778], "bends by market//1": [0.030350437834332247, 0.051289232823563714], "bends by market//2": [0.0, 0.05992757890299778], "drift by market//0": [0.00015588848239418332, 0.005368976479755132], "drift by market//1": [-0.005072837484212653, 0.005148935759925404], "drift by market//2": [-0.010530920669589723, 0.004972381907183736], "drift by market//3": [-0.006818415419494462, 0.0050496641572483686], "drift by home/IT/0": [0.00015588848239418332, 0.005368976479755132], "drift by home/IT/1": [-0.005072837484212653, 0.005148935759925404], "drift by home/IT/2": [-0.010530920669589723, 0.004972381907183736], "drift by home/IT/3": [-0.006818415419494462, 0.0050496641572483686]}}, "click rate": {"variances": {"level by hotel": 0.10150923777507515, "level by campaign": 0.01400068765350276, "level by hotel and device": 0.0035739793210563388, "level by hotel and country": 0.014000687653502764, "level by campaign and country": 0.01400068765350276, "level by sub-campaign": 0.014000687653502765, "place by hotel": 0.009969744029799507, "slope by campaign": 0.00635672121534694, "scatter": 0.008984472014864514, "level by market": 1.753673401168251, "level by home": 0.013279178671935184, "level by metasearch": 0.029158009173293975, "level by device": 0.037657683972481384, "level by country": 0.02165748545917794, "level by origin": 0.02165748545917794, "place by market": 0.23977759588275357, "place by metasearch": 0.009970436190537108, "slope by market": 0.022075793675794327}, "effects": {"level by market//0": [0.34039262854683355, 0.14882633787224078], "level by home/IT/0": [0.0025775227476808995, 0.012276723463447528], "level by metasearch/google/0": [0.005659634890760161, 0.024724934056478718], "level by device/desktop/0": [0.007309434123736515, 0.0305771920878442], "level by device/mobile/0": [0.0, 0.03765754114286824], "level by device/tablet/0": [0.0, 0.03765754114286824], "level by country/IT/0": [0.0042037699335306395, 0.019112231035336488], "level by origin/domestic/0": [0.0042037699335306395, 0.019112231035336488], "place by market//0": [-0.18205129749537335, 0.17755041913659547], "place by market//1": [-0.031115616501348198, 0.2372789717386633], "place by market//2": [-0.005563490629768312, 0.2396943576035142], "place by metasearch/google/0": [-0.0075700603720850095, 0.009827219098164242], "place by metasearch/google/1": [-0.001293850132739848, 0.009966072238631088], "place by metasearch/google/2": [-0.00023134116881504626, 0.009970292130980133], "slope by market//0": [-0.0336069873636151, 0.019673744138848957]}}, "price": {"variances": {"level by campaign": 0.16000000000000003, "level by hotel and device": 0.0015949985570703875, "level by hotel and country": 0.003574875548794326, "level by sub-campaign": 0.0035748755487943285, "place by campaign": 0.006303986967313753, "slope by campaign": 0.0034923727338051925, "slope by sub-campaign": 0.0034923727338051925, "drift by campaign": 0.0020093317614165124, "scatter": 0.05325346915313818, "level by device": 0.009820779438773753, "level by country": 0.009820779438773753, "place by market": 0.08069542437593533, "place by metasearch": 0.009785916287560092, "slope by market": 0.03534686516947051, "slope by metasearch": 0.009411308396703982, "drift by market": 0.000586781227884165, "drift by home": 0.000586781227884165}, "effects": {"level by device/desktop/0": [0.0005417499918153173, 0.009282824362326416], "level by device/mobile/0": [0.0, 0.009820779544870477], "level by device/tablet/0": [0.0, 0.009820779544870477], "level by country/IT/0": [0.0005417499918153071, 0.009282824362326409], "place by market//0": [-0.06660385084660574, 0.04974514417562927], "place by market//1": [-0.009900474486796982, 0.07924542209326246], "place by market//2": [-0.0015234786177130422, 0.0806482656460768], "place by metasearch/google/0": [-0.008076954481081864, 0.00909937040100562], "place by metasearch/google/1": [-0.001200616492207624, 0.009764263894072813], "place by metasearch/google/2": [-0.00018475009014883183, 0.009785236425652813], "slope by market//0": [-0.06463937947405243, 0.017209435535810728], "slope by metasearch/google/0": [-0.01721051293720181, 0.007349085856834834], "drift by market//0": [7.237956338849511e-06, 0.0005866820805434129], "drift by market//1": [0.0006686400518692526, 0.0005648405900604983], "drift by market//2": [-0.0026221845664122292, 0.0005468965831802385], "drift by market//3": [0.0010744440445319462, 0.0005255811146143204], "drift by home/IT/0": [7.237956338849511e-06, 0.0005866820805434129], "drift by home/IT/1": [0.0006686400518692526, 0.0005648405900604983], "drift by home/IT/2": [-0.0026221845664122292, 0.0005468965831802385], "drift by home/IT/3": [0.0010744440445319462, 0.0005255811146143204]}}, "demand": {"variances": {"level by hotel": 0.8268119670509594, "level by campaign": 0.08803464206464096, "level by hotel and device": 0.022173763435137692, "level by hotel and country": 0.15398778645836114, "level by campaign and country": 0.08803464206464096, "level by sub-campaign": 0.06011984760360708, "drift by campaign": 0.06302366096681104, "drift by sub-campaign": 0.009393624226163464, "scatter": 0.060490542286737545, "level by market": 3.3606229298091703, "level by home": 0.08816805930693593, "level by metasearch": 0.4528233423513682, "level by device": 15.524788018602136, "level by country": 0.5831485734444035, "level by origin": 0.8887437535708046, "level by route": 0.238092988397975, "drift by market": 0.020124276287489837, "drift by home": 0.020124276287489837}, "effects": {"level by market//0": [-0.732523181657182, 0.9031465777161201], "level by home/IT/0": [-0.01927212430125131, 0.08228073324785756], "level by metasearch/google/0": [-0.09893073940126747, 0.3312604718140751], "level by device/desktop/0": [6.342044767897989, 0.6212331304373612], "level by device/mobile/0": [-4.742982672268117, 1.9750680071719318], "level by device/tablet/0": [-4.742982672268182, 1.9750680071720148], "level by country/IT/0": [-0.12739176803058097, 0.39603521884555165], "level by origin/domestic/0": [-0.19411699973510815, 0.5167729699196094], "level by route/IT>IT/0": [-0.05202917635582101, 0.19956196944045046], "drift by market//0": [-0.0009102414876693127, 0.018731408978512595], "drift by market//1": [-0.0025361944553009613, 0.017861101061689737], "drift by market//2": [0.004197406473513929, 0.016618766408548542], "drift by home/IT/0": [-0.0009102414876693127, 0.018731408978512595], "drift by home/IT/1": [-0.0025361944553009613, 0.017861101061689737], "drift by home/IT/2": [0.004197406473513929, 0.016618766408548542]}}, "booking rate": {"variances": {"level by hotel": 0.1366822634428514, "level by campaign": 0.021901296807236795, "level by hotel and device": 0.005586052324515435, "level by hotel and country": 0.021901296807236795, "level by campaign and country": 0.021901296807236792, "level by sub-campaign": 0.021901296807236792, "drift by campaign": 0.009871390991877326, "lateness by hotel": 0.010000000000000002, "level by market": 1.8413971039160675, "level by home": 0.01742346616016176, "level by metasearch": 0.038404000897140154, "level by device": 0.0834852094949445, "level by country": 0.05898698230955067, "level by origin": 0.05898698230955067, "drift by market": 0.0024918517769962328, "drift by home": 0.0024918517769962328, "lateness by market": 0.4882919021118244}, "effects": {"level by market//0": [0.6232375260222789, 0.22716391430068103], "level by home/IT/0": [0.005897123908682799, 0.016325775443387754], "level by metasearch/google/0": [0.012998170516173841, 0.03344709731271125], "level by device/desktop/0": [0.028256267498048573, 0.06314243479100722], "level by device/mobile/0": [0.0, 0.08348522729688104], "level by device/tablet/0": [0.0, 0.08348522729688104], "level by country/IT/0": [0.01996465204363596, 0.048049386957412475], "level by origin/domestic/0": [0.01996465204363596, 0.048049386957412475], "drift by market//0": [0.00018858628939591503, 0.0024906413430231347], "drift by market//1": [-0.00044456815061066966, 0.0024889835592867295], "drift by market//2": [-0.0004194436029273888, 0.0024862302527354045], "drift by market//3": [-0.0005750614692490365, 0.002477115349351137], "drift by market//4": [-0.0029676075737024364, 0.002482232761215462], "drift by market//5": [0.0, 0.0024918388574717517], "drift by market//6": [0.0, 0.0024918388574717517], "drift by market//7": [0.0, 0.0024918388574717517], "drift by home/IT/0": [0.00018858628939591503, 0.0024906413430231347], "drift by home/IT/1": [-0.00044456815061066966, 0.0024889835592867295], "drift by home/IT/2": [-0.0004194436029273888, 0.0024862302527354045], "drift by home/IT/3": [-0.0005750614692490365, 0.002477115349351137], "drift by home/IT/4": [-0.0029676075737024364, 0.002482232761215462], "drift by home/IT/5": [0.0, 0.0024918388574717517], "drift by home/IT/6": [0.0, 0.0024918388574717517], "drift by home/IT/7": [0.0, 0.0024918388574717517], "lateness by market//0": [-0.045511499366386, 0.481094152595382]}}, "booking worth": {"variances": {"level by hotel": 0.19383370621621301, "level by campaign": 0.0035808323501761367, "level by hotel and device": 0.0008987924075916318, "level by hotel and country": 0.0035808323501761367, "level by campaign and country": 0.0035808323501761367, "level by sub-campaign": 0.0035808323501761363, "drift by campaign": 0.009601606698886538, "scatter": 0.25526565029069453, "level by market": 1.8147995947266833, "level by home": 0.02682248181312271, "level by metasearch": 0.05848956805268899, "level by device": 0.009861054524264449, "level by country": 0.02185248815450702, "level by origin": 0.02185248815450702, "drift by market": 0.002473997489339809, "drift by home": 0.002473997489339809}, "effects": {"level by market//0": [-0.5606293627702816, 0.19489165420024454], "level by home/IT/0": [-0.008285993274098019, 0.023887674224607504], "level by metasearch/google/0": [-0.018068491955264308, 0.0461310701713877], "level by device/desktop/0": [-0.003046291473409373, 0.009434888549489737], "level by device/mobile/0": [0.0, 0.009861002625798587], "level by device/tablet/0": [0.0, 0.009861002625798587], "level by country/IT/0": [-0.006750673342388779, 0.01986418981620621], "level by origin/domestic/0": [-0.006750673342388779, 0.01986418981620621], "drift by market//0": [-0.00017090047498890163, 0.0024726457639579306], "drift by market//1": [0.0008992368463075684, 0.0024656893756046403], "drift by market//2": [0.00017457262136193362, 0.002456356550011586], "drift by market//3": [8.881252333308198e-05, 0.0024254845989229996], "drift by market//4": [0.004450846805070616, 0.0024513613142529214], "drift by market//5": [0.0, 0.0024740466661878524], "drift by market//6": [0.0, 0.0024740466661878524], "drift by market//7": [0.0, 0.0024740466661878524], "drift by home/IT/0": [-0.00017090047498890163, 0.0024726457639579306], "drift by home/IT/1": [0.0008992368463075684, 0.0024656893756046403], "drift by home/IT/2": [0.00017457262136193365, 0.002456356550011586], "drift by home/IT/3": [8.881252333308199e-05, 0.0024254845989229996], "drift by home/IT/4": [0.004450846805070616, 0.0024513613142529214], "drift by home/IT/5": [0.0, 0.0024740466661878524], "drift by home/IT/6": [0.0, 0.0024740466661878524], "drift by home/IT/7": [0.0, 0.0024740466661878524]}}}, "rhythm": {"week": [0.014423451888614724, 0.015784148900970043, -0.013461275691435166, 0.020356894872520993, -0.012740308623058711, -0.017281610869997615, -0.005029906747861095], "week_variance": 0.001516696618059858, "drift_variance": 0.0001, "noise_variance": 0.0009}, "scales": {"google//EUR": [1.2, 0.9348633879781422]}}}');
CREATE TABLE metasearches_countries (
	hotel_id VARCHAR(128) NOT NULL, 
	metasearch VARCHAR(32) NOT NULL, 
	user_country VARCHAR(8) NOT NULL, 
	date DATE NOT NULL, 
	is_open BOOLEAN, 
	PRIMARY KEY (hotel_id, metasearch, user_country, date)
);
INSERT INTO "metasearches_countries" VALUES('0001','google','IT','2025-05-11',1);
CREATE TABLE observations (
	date DATE NOT NULL, 
	hotel_id VARCHAR(128) NOT NULL, 
	metasearch VARCHAR(32) NOT NULL, 
	user_country VARCHAR(8) NOT NULL, 
	device VARCHAR(16) NOT NULL, 
	impressions BIGINT, 
	clicks BIGINT, 
	cost DOUBLE, 
	conversions DOUBLE, 
	conversion_value DOUBLE, 
	eligible_impressions BIGINT, 
	bid DOUBLE, 
	bid_device DOUBLE, 
	check_in_day VARCHAR(16), 
	los INTEGER, 
	booking_window INTEGER
);
INSERT INTO "observations" VALUES('2026-06-13','0001','google','IT','desktop',236,10,9.45,2.0,434.58,408,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-06-12','0001','google','IT','desktop',201,8,8.32,0.0,0.0,349,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-06-11','0001','google','IT','desktop',228,21,19.27,1.0,140.69,406,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-06-10','0001','google','IT','desktop',238,16,15.83,0.0,0.0,402,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-06-09','0001','google','IT','desktop',251,17,16.48,2.0,300.47,420,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-06-08','0001','google','IT','desktop',265,16,13.72,0.0,0.0,424,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-06-07','0001','google','IT','desktop',270,11,10.16,0.0,0.0,414,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-06-06','0001','google','IT','desktop',260,19,18.53,3.0,736.39,425,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-06-05','0001','google','IT','desktop',241,14,15.04,1.0,88.05,388,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-06-04','0001','google','IT','desktop',233,13,13.36,0.0,0.0,410,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-06-03','0001','google','IT','desktop',250,11,10.51,0.0,0.0,407,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-06-02','0001','google','IT','desktop',244,10,8.87,0.0,0.0,411,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-06-01','0001','google','IT','desktop',231,14,12.67,0.0,0.0,411,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-31','0001','google','IT','desktop',223,14,11.9,0.0,0.0,375,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-30','0001','google','IT','desktop',233,14,13.71,1.0,141.47,401,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-29','0001','google','IT','desktop',237,15,14.13,0.0,0.0,399,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-28','0001','google','IT','desktop',246,19,18.96,0.0,0.0,438,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-27','0001','google','IT','desktop',244,15,14.51,0.0,0.0,404,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-26','0001','google','IT','desktop',231,13,12.22,3.0,633.41,405,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-25','0001','google','IT','desktop',232,11,10.17,0.0,0.0,394,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-24','0001','google','IT','desktop',222,11,9.35,1.0,184.47,383,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-23','0001','google','IT','desktop',224,14,15.06,0.0,0.0,366,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-22','0001','google','IT','desktop',234,17,14.59,0.0,0.0,418,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-21','0001','google','IT','desktop',248,14,11.85,0.0,0.0,427,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-20','0001','google','IT','desktop',235,8,7.13,0.0,0.0,390,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-19','0001','google','IT','desktop',239,11,9.6,1.0,249.91,397,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-18','0001','google','IT','desktop',225,9,9.28,2.0,333.73,383,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-17','0001','google','IT','desktop',227,12,10.52,0.0,0.0,394,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-16','0001','google','IT','desktop',212,14,12.9,0.0,0.0,368,NULL,1.2,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-15','0001','google','IT','desktop',177,11,7.73,1.0,204.49,388,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-14','0001','google','IT','desktop',207,14,12.41,1.0,154.44,392,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-13','0001','google','IT','desktop',190,11,8.41,2.0,604.12,407,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-12','0001','google','IT','desktop',201,8,6.95,0.0,0.0,397,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-11','0001','google','IT','desktop',202,10,8.92,0.0,0.0,400,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-10','0001','google','IT','desktop',225,13,10.99,0.0,0.0,445,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-09','0001','google','IT','desktop',222,13,9.78,1.0,80.8,416,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-08','0001','google','IT','desktop',205,10,7.98,0.0,0.0,402,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-07','0001','google','IT','desktop',200,15,12.85,0.0,0.0,395,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-06','0001','google','IT','desktop',186,10,8.4,0.0,0.0,372,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-05','0001','google','IT','desktop',219,17,14.71,2.0,308.91,436,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-04','0001','google','IT','desktop',190,9,7.28,1.0,166.8,429,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-03','0001','google','IT','desktop',200,17,14.14,0.0,0.0,399,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-02','0001','google','IT','desktop',184,7,5.41,1.0,199.54,386,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-05-01','0001','google','IT','desktop',215,15,11.07,1.0,119.26,397,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-30','0001','google','IT','desktop',200,6,5.04,0.0,0.0,407,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-29','0001','google','IT','desktop',227,11,7.71,0.0,0.0,413,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-28','0001','google','IT','desktop',204,16,13.71,0.0,0.0,416,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-27','0001','google','IT','desktop',208,11,7.72,0.0,0.0,437,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-26','0001','google','IT','desktop',227,19,15.64,0.0,0.0,423,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-25','0001','google','IT','desktop',182,16,13.1,2.0,405.21,391,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-24','0001','google','IT','desktop',184,14,10.1,1.0,245.98,385,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-23','0001','google','IT','desktop',210,12,9.82,0.0,0.0,428,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-22','0001','google','IT','desktop',192,15,12.77,1.0,115.43,373,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-21','0001','google','IT','desktop',198,11,8.88,0.0,0.0,405,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-20','0001','google','IT','desktop',222,9,7.51,1.0,232.56,420,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-19','0001','google','IT','desktop',185,14,11.78,1.0,137.21,387,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-18','0001','google','IT','desktop',200,15,11.12,0.0,0.0,421,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-17','0001','google','IT','desktop',208,9,7.97,2.0,323.94,451,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-16','0001','google','IT','desktop',193,15,11.48,0.0,0.0,403,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-15','0001','google','IT','desktop',207,12,9.8,1.0,205.78,423,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-14','0001','google','IT','desktop',186,13,9.37,1.0,176.62,395,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-13','0001','google','IT','desktop',188,9,8.09,1.0,178.26,395,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-12','0001','google','IT','desktop',180,8,6.65,1.0,380.14,365,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-11','0001','google','IT','desktop',186,14,11.09,0.0,0.0,386,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-10','0001','google','IT','desktop',228,14,11.39,0.0,0.0,442,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-09','0001','google','IT','desktop',205,9,6.35,0.0,0.0,425,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-08','0001','google','IT','desktop',196,10,7.48,0.0,0.0,393,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-07','0001','google','IT','desktop',202,16,14.32,0.0,0.0,399,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-06','0001','google','IT','desktop',211,12,8.59,0.0,0.0,417,NULL,1.0,NULL,NULL,NULL);
INSERT INTO "observations" VALUES('2026-04-05','0001','google','IT','desktop',199,10,7.28,0.0,0.0,386,NULL,1.0,NULL,NULL,NULL);
CREATE TABLE opportunity_suggestions (
	as_of DATE NOT NULL, 
	hotel_id VARCHAR(128) NOT NULL, 
	metasearch VARCHAR(32) NOT NULL, 
	user_country VARCHAR(8) NOT NULL, 
	priority INTEGER NOT NULL, 
	score DOUBLE, 
	trend INTEGER, 
	method VARCHAR(16), 
	score_low DOUBLE, 
	score_high DOUBLE, 
	expected_clicks DOUBLE, 
	expected_cost DOUBLE, 
	expected_revenue DOUBLE, 
	evidence_hotels INTEGER, 
	evidence_clicks DOUBLE, 
	reason TEXT, 
	PRIMARY KEY (as_of, hotel_id, metasearch, user_country)
);
CREATE TABLE runs (
	id INTEGER NOT NULL, 
	command VARCHAR(32) NOT NULL, 
	as_of DATE, 
	start DATETIME NOT NULL, 
	"end" DATETIME, 
	outcome VARCHAR(16) NOT NULL, 
	counts JSON, 
	version VARCHAR(32) NOT NULL, 
	settings JSON NOT NULL, 
	message TEXT, 
	hotels JSON, 
	host VARCHAR(255), 
	pid INTEGER, 
	PRIMARY KEY (id)
);
INSERT INTO "runs" VALUES(1,'nightly','2026-06-15','2027-01-02 04:09:48.000000','2027-01-02 04:09:49.000000','done','{"monitor-trends": {"series": 1, "rises": 0, "falls": 0}, "open-countries": {"suggestions": 0, "campaigns": 0, "campaigns_without": 1}, "coldstart-init": {"curves": 2, "campaigns": 1, "campaigns_without": 0}, "suggest-bids": {"campaigns": {"grow": 1}, "bids": {"raised": 1, "lowered": 0, "held": 0, "new": 2, "without advice": 0}, "dropped_rows": {"a missing, negative or impossible number": 0, "more clicks than impressions": 0, "cost without clicks": 0, "clicks without cost": 0, "traffic at a bid of 0": 0}}}','0.1.0','{"database": {"connect_seconds": 10, "query_seconds": 900, "retries": 3}, "tables": {"hotels": "hotels", "constraints": "constraints", "bid_limits": "bid_limits", "metasearches_countries": "metasearches_countries", "bids": "bids", "observations": "observations"}, "data": {"delay_days": 2, "window_days": 60, "memory_days": 365, "booking_completion": [0.8, 0.85, 0.89, 0.92, 0.94, 0.96, 0.97, 0.98, 0.99]}, "bidding": {"strategy": "pooled", "confidence": 0.95, "min_step": 0.05, "max_step": 0.3, "weekly_growth": 2.0, "unproved_growth": 2.0, "kept_revenue": 0.8}, "theses": {"aggregation": "dynamic", "bound": "quantile"}, "openings": {"method": "forecast", "per_campaign": 3, "excluded_countries": []}, "continent_weights": {"europe": 0.7, "north_america": 0.7, "asia": 0.4, "oceania": 0.4, "south_america": 0.25, "africa": 0.25, "antarctica": 0.0}, "trends": {"detector": "calibrated", "false_alarms_a_year": 0.25, "cusum_days": 15, "cusum_threshold": 4.0, "cusum_slack": 0.3333333333333333, "adwin_threshold": 0.85}, "coldstart": {"method": "pooled"}, "files": {"columns": {}}}',NULL,NULL,'example',1);
CREATE TABLE trend_runs (
	as_of DATE NOT NULL, 
	detector VARCHAR(16) NOT NULL, 
	PRIMARY KEY (as_of)
);
INSERT INTO "trend_runs" VALUES('2026-06-15','calibrated');
CREATE INDEX campaign_plans_by_hotel ON campaign_plans (hotel_id, as_of);
CREATE INDEX observations_by_hotel ON observations (hotel_id, date, metasearch, user_country, device, impressions, clicks, cost, conversions, conversion_value, eligible_impressions, bid_device);
COMMIT;
