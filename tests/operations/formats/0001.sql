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
INSERT INTO "bid_suggestions" VALUES('2026-06-15','0001','google','IT','desktop',1.2,1.26,1.0,1.26,NULL,14.4409,14.2026,120.676,'Raised 5%, tonight''s full step: a click is worth about 8.36 and costs 0.98; the added spend should return 3.3 times itself.',1.2);
INSERT INTO "bid_suggestions" VALUES('2026-06-15','0001','google','IT','mobile',NULL,0.75,1.0,0.75,NULL,0.000106609,6.75578e-05,0.000870505,'First bid: it has never run, so it starts low.',NULL);
INSERT INTO "bid_suggestions" VALUES('2026-06-15','0001','google','IT','tablet',NULL,0.75,1.0,0.75,NULL,0.000106609,6.75578e-05,0.000870505,'First bid: it has never run, so it starts low.',NULL);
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
INSERT INTO "campaign_plans" VALUES('2026-06-15','0001','google','pooled','grow',14.2028,120.678,6.07362,11.4529,'The ROI floor of 6 is safely kept: these bids should give 8.5 (6.1 to 11.5), judging by 39 bookings and by similar campaigns. Higher bids would put the floor in doubt.','EUR',13.2893,117.631,6.0,1000.0);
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
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.15,1.2e-05,1.0e-06,0.000246,2.0e-06,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.18,1.6e-05,1.0e-06,0.000275,3.0e-06,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.23,2.4e-05,2.0e-06,0.00032,5.0e-06,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.3,3.6e-05,3.0e-06,0.000376,1.0e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.37,4.8e-05,5.0e-06,0.000429,1.6e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.47,6.5e-05,8.0e-06,0.0005,2.8e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.6,8.6e-05,1.3e-05,0.000586,4.5e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.75,0.000107,1.7e-05,0.00067,6.8e-05,1,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',0.95,0.000129,2.2e-05,0.000766,0.0001,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',1.2,0.000148,2.6e-05,0.000859,0.00014,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',1.51,0.000165,2.9e-05,0.000946,0.000189,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',1.9,0.000177,3.1e-05,0.001016,0.000246,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',2.4,0.000185,3.2e-05,0.001072,0.000314,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',3.02,0.000189,3.2e-05,0.001117,0.000392,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','mobile',3.8,0.000191,3.2e-05,0.001152,0.000484,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.15,1.2e-05,1.0e-06,0.000246,2.0e-06,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.18,1.6e-05,1.0e-06,0.000275,3.0e-06,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.23,2.4e-05,2.0e-06,0.00032,5.0e-06,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.3,3.6e-05,3.0e-06,0.000376,1.0e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.37,4.8e-05,5.0e-06,0.000429,1.6e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.47,6.5e-05,8.0e-06,0.0005,2.8e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.6,8.6e-05,1.3e-05,0.000586,4.5e-05,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.75,0.000107,1.7e-05,0.00067,6.8e-05,1,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',0.95,0.000129,2.2e-05,0.000766,0.0001,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',1.2,0.000148,2.6e-05,0.000859,0.00014,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',1.51,0.000165,2.9e-05,0.000946,0.000189,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',1.9,0.000177,3.1e-05,0.001016,0.000246,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',2.4,0.000185,3.2e-05,0.001072,0.000314,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',3.02,0.000189,3.2e-05,0.001117,0.000392,0,'pooled',NULL,NULL);
INSERT INTO "coldstart_priors" VALUES('2026-06-15','0001','google','IT','tablet',3.8,0.000191,3.2e-05,0.001152,0.000484,0,'pooled',NULL,NULL);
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
INSERT INTO "market_priors" VALUES('2026-06-15','{"version": "0.1.0", "settings": {"tables": {"hotels": "hotels", "constraints": "constraints", "bid_limits": "bid_limits", "metasearches_countries": "metasearches_countries", "bids": "bids", "observations": "observations"}, "data": {"delay_days": 2, "window_days": 60, "memory_days": 365, "booking_completion": [0.8, 0.85, 0.89, 0.92, 0.94, 0.96, 0.97, 0.98, 0.99]}}, "newest_totals": ["14", "194", "184.11", "9"]}','{"loads": {"missed": {}}, "prior": {"stages": {"win share": {"variances": {"level by hotel": 0.3542919365551012, "level by campaign": 0.05876674888025079, "level by hotel and device": 0.015369634340857263, "level by hotel and country": 0.05876674888025079, "level by campaign and country": 0.05876674888025079, "level by sub-campaign": 0.05876674888025274, "standing by hotel": 0.0025000000000000005, "slope by campaign": 0.05953888451457839, "slope by sub-campaign": 0.14293432900937372, "bends by hotel": 0.0025000000000000005, "steps by sub-campaign": 0.06935158672233259, "drift by campaign": 0.016585527865021963, "demand by sub-campaign": 9.0, "season by campaign": 0.09, "scatter": 0.003206097274109418, "demand scatter": 0.09000000000000001, "level by market": 1.5456047929533598, "level by home": 0.05177677695718549, "level by metasearch": 0.11122232277706418, "level by device": 0.08339973388653758, "level by country": 0.08339973388653764, "level by origin": 0.08339973388653764, "standing by market": 0.25, "slope by market": 0.40695580517993185, "slope by metasearch": 0.03881286319183579, "bends by market": 0.05735694896442614, "drift by market": 0.005110652129994573, "drift by home": 0.005110652129994573, "season by market": 0.0225, "season by home": 0.0225}, "effects": {"level by market//0": [0.22893242136377936, 0.43658415984229076], "level by home/IT/0": [0.007669237290905492, 0.04771543029083394], "level by metasearch/google/0": [0.01647389880638995, 0.09402963516000888], "level by device/desktop/0": [0.01235307477786148, 0.07334401455196662], "level by device/mobile/0": [0.0, 0.08339663913785517], "level by device/tablet/0": [0.0, 0.08339663913785517], "level by country/IT/0": [0.012353074777861527, 0.0733440145519667], "level by origin/domestic/0": [0.012353074777861527, 0.0733440145519667], "standing by market//0": [0.0, 0.25], "slope by market//0": [0.1493425506081143, 0.2600762235877597], "slope by metasearch/google/0": [0.014243909468792972, 0.03682929912978692], "bends by market//0": [0.0, 0.0573566523669221], "bends by market//1": [0.03157389955400796, 0.04864520972833457], "bends by market//2": [0.0, 0.0573566523669221], "drift by market//0": [0.00016924979680376924, 0.005107804983894581], "drift by market//1": [-0.005518828497805884, 0.004874856649400854], "drift by market//2": [-0.01145413984239623, 0.004691276228537276], "drift by market//3": [-0.007214018951116143, 0.004780749373908565], "drift by home/IT/0": [0.00016924979680376924, 0.005107804983894581], "drift by home/IT/1": [-0.005518828497805884, 0.004874856649400854], "drift by home/IT/2": [-0.01145413984239623, 0.004691276228537276], "drift by home/IT/3": [-0.007214018951116143, 0.004780749373908565]}}, "click rate": {"variances": {"level by hotel": 0.08783161135876966, "level by campaign": 0.013572288062953878, "level by hotel and device": 0.003543575456740052, "level by hotel and country": 0.013572288062953878, "level by campaign and country": 0.01357228806295388, "level by sub-campaign": 0.013572288062953877, "place by hotel": 0.00993991174055141, "slope by campaign": 0.006315471042948411, "scatter": 0.008270368173003875, "level by market": 1.44820941408281, "level by home": 0.012921853045030846, "level by metasearch": 0.02772321890642906, "level by device": 0.0354564580869034, "level by country": 0.02079877585460107, "level by origin": 0.02079877585460107, "place by market": 0.2309415116099384, "place by metasearch": 0.009941304930293018, "slope by market": 0.02169178520849361}, "effects": {"level by market//0": [0.33452393564486343, 0.13361542525532108], "level by home/IT/0": [0.002984806840979797, 0.01187877243724067], "level by metasearch/google/0": [0.0064035482923801125, 0.0233282097737577], "level by device/desktop/0": [0.008189651884149503, 0.028571986534498175], "level by device/mobile/0": [0.0, 0.03545386681554539], "level by device/tablet/0": [0.0, 0.03545386681554539], "level by country/IT/0": [0.0048042055588963005, 0.01822310285530381], "level by origin/domestic/0": [0.0048042055588963005, 0.01822310285530381], "place by market//0": [-0.17784971101052466, 0.1721947035453911], "place by market//1": [-0.030387521379741683, 0.22859526455274526], "place by market//2": [-0.00543433570265137, 0.23086313388511842], "place by metasearch/google/0": [-0.007655871871205609, 0.009797417896416536], "place by metasearch/google/1": [-0.0013080874230549423, 0.009936913182998663], "place by metasearch/google/2": [-0.00023393109613855346, 0.009941158251421788], "slope by market//0": [-0.03361194924421714, 0.01934968513435038]}}, "price": {"variances": {"level by campaign": 0.16000000000000003, "level by hotel and device": 0.001590052364052202, "level by hotel and country": 0.0035504033408820354, "level by sub-campaign": 0.0035504033408820424, "place by campaign": 0.006188155493527251, "slope by campaign": 0.0033716144525109924, "slope by sub-campaign": 0.003371614452510992, "drift by campaign": 0.0016856784969862435, "scatter": 0.04010843114655299, "level by device": 0.009653146921576415, "level by country": 0.009653146921576417, "place by market": 0.07299745223497398, "place by metasearch": 0.009538938301654218, "slope by market": 0.03181840087734996, "slope by metasearch": 0.008847298225593143, "drift by market": 0.0005473426146728813, "drift by home": 0.0005473426146728813}, "effects": {"level by device/desktop/0": [0.0005458700443868084, 0.009132570341700341], "level by device/mobile/0": [0.0, 0.00965314799111971], "level by device/tablet/0": [0.0, 0.00965314799111971], "level by country/IT/0": [0.0005458700443868103, 0.009132570341700352], "place by market//0": [-0.06760117808859352, 0.04424579935611216], "place by market//1": [-0.009867217243298223, 0.0716340430039224], "place by market//2": [-0.001484377372255457, 0.07295960957714884], "place by metasearch/google/0": [-0.008833091742871642, 0.008792468397401963], "place by metasearch/google/1": [-0.00128929757766462, 0.009515424012737054], "place by metasearch/google/2": [-0.00019395581380241556, 0.00953844400957027], "slope by market//0": [-0.06608021922518904, 0.015180857498856582], "slope by metasearch/google/0": [-0.01837348438452485, 0.006781117097387839], "drift by market//0": [6.921193587519577e-06, 0.0005472748817914101], "drift by market//1": [0.000788301976897319, 0.0005237783631000129], "drift by market//2": [-0.003054106732078455, 0.0005053364205665818], "drift by market//3": [0.0009151855861768062, 0.0004857861481832313], "drift by home/IT/0": [6.921193587519577e-06, 0.0005472748817914101], "drift by home/IT/1": [0.000788301976897319, 0.0005237783631000129], "drift by home/IT/2": [-0.003054106732078455, 0.0005053364205665818], "drift by home/IT/3": [0.0009151855861768062, 0.0004857861481832313]}}, "demand": {"variances": {"level by hotel": 0.7109472892369099, "level by campaign": 0.08578476635512262, "level by hotel and device": 0.02183432192239773, "level by hotel and country": 0.14753693152613306, "level by campaign and country": 0.08578476635512265, "level by sub-campaign": 0.057882140814349156, "drift by campaign": 0.04882677784468453, "drift by sub-campaign": 0.00868514824590043, "scatter": 0.046095903425217175, "level by market": 2.866706624216603, "level by home": 0.08607806358086863, "level by metasearch": 0.4186479624361305, "level by device": 21.770545381648436, "level by country": 0.5330045532593299, "level by origin": 0.7966961217435665, "level by route": 0.225979403486155, "drift by market": 0.017833261733085203, "drift by home": 0.017833261733085203}, "effects": {"level by market//0": [-0.605706126974755, 0.796847999060296], "level by home/IT/0": [-0.01824491248101437, 0.07981037185325915], "level by metasearch/google/0": [-0.08866190520833239, 0.3033091520450848], "level by device/desktop/0": [6.136837684660267, 0.6193333673237222], "level by device/mobile/0": [-5.156064682573329, 2.2387976351364203], "level by device/tablet/0": [-5.15606468257343, 2.2387976351365984], "level by country/IT/0": [-0.11287409653780629, 0.3592176174056114], "level by origin/domestic/0": [-0.16870789045014217, 0.4625435679063491], "level by route/IT>IT/0": [-0.047871634266766244, 0.18743127515996896], "drift by market//0": [-0.0008284494042480109, 0.01644059859196021], "drift by market//1": [-0.002707269690526736, 0.015595389812198416], "drift by market//2": [0.004665282643486262, 0.014415071108495488], "drift by home/IT/0": [-0.0008284494042480109, 0.01644059859196021], "drift by home/IT/1": [-0.002707269690526736, 0.015595389812198416], "drift by home/IT/2": [0.004665282643486262, 0.014415071108495488]}}, "booking rate": {"variances": {"level by hotel": 0.12081480277097013, "level by campaign": 0.021283789488518296, "level by hotel and device": 0.005542524610098497, "level by hotel and country": 0.021283789488518296, "level by campaign and country": 0.021283789488518296, "level by sub-campaign": 0.021283789488518296, "drift by campaign": 0.004836371777825967, "lateness by hotel": 0.010000000000000002, "level by market": 1.58193347989755, "level by home": 0.017051007716334256, "level by metasearch": 0.03685723453243634, "level by device": 0.07786392738860863, "level by country": 0.05578237776092974, "level by origin": 0.05578237776092974, "drift by market": 0.0012209563822600852, "drift by home": 0.0012209563822600852, "lateness by market": 0.4866318834333324}, "effects": {"level by market//0": [0.6097893491100099, 0.20799172192357274], "level by home/IT/0": [0.006572672131191916, 0.015917745703989353], "level by metasearch/google/0": [0.014207414112610617, 0.0319414501449264], "level by device/desktop/0": [0.030014217581473948, 0.058759146994433895], "level by device/mobile/0": [0.0, 0.0778641682727017], "level by device/tablet/0": [0.0, 0.0778641682727017], "level by country/IT/0": [0.02150248806251891, 0.04524382860164733], "level by origin/domestic/0": [0.02150248806251891, 0.04524382860164733], "drift by market//0": [0.00010523795341925354, 0.0012206392144450764], "drift by market//1": [-0.00020659061711252884, 0.0012202345657813907], "drift by market//2": [-0.00019620836901249937, 0.0012195596643214644], "drift by market//3": [-0.00027869056164601713, 0.0012173194611127512], "drift by market//4": [-0.0014684886892921147, 0.0012186072227031444], "drift by market//5": [0.0, 0.0012209503787208482], "drift by market//6": [0.0, 0.0012209503787208482], "drift by market//7": [0.0, 0.0012209503787208482], "drift by home/IT/0": [0.00010523795341925354, 0.0012206392144450764], "drift by home/IT/1": [-0.00020659061711252884, 0.0012202345657813907], "drift by home/IT/2": [-0.00019620836901249937, 0.0012195596643214644], "drift by home/IT/3": [-0.00027869056164601713, 0.0012173194611127512], "drift by home/IT/4": [-0.0014684886892921147, 0.0012186072227031444], "drift by home/IT/5": [0.0, 0.0012209503787208482], "drift by home/IT/6": [0.0, 0.0012209503787208482], "drift by home/IT/7": [0.0, 0.0012209503787208482], "lateness by market//0": [-0.04593884883870287, 0.47946485114842036]}}, "booking worth": {"variances": {"level by hotel": 0.15889929549808057, "level by campaign": 0.0035544207766949184, "level by hotel and device": 0.0008970965776944278, "level by hotel and country": 0.00355442077669492, "level by campaign and country": 0.0035544207766949184, "level by sub-campaign": 0.0035544207766949197, "drift by campaign": 0.002433315235744154, "season by campaign": 0.0015693764736656986, "scatter": 0.1861331015251256, "level by market": 1.5422721549857767, "level by home": 0.02569965757489953, "level by metasearch": 0.05436802452297543, "level by device": 0.009679627894207406, "level by country": 0.021070121262224566, "level by origin": 0.021070121262224566, "drift by market": 0.0006206894547065654, "drift by home": 0.0006206894547065654, "season by market": 0.002429450541347006, "season by home": 0.005994033120491752}, "effects": {"level by market//0": [-0.5650081385032985, 0.16144101307117453], "level by home/IT/0": [-0.009414981674031138, 0.02249303403164707], "level by metasearch/google/0": [-0.019917309059034893, 0.04177138982345415], "level by device/desktop/0": [-0.0035461586458959546, 0.009186322819349276], "level by device/mobile/0": [0.0, 0.009679447003620174], "level by device/tablet/0": [0.0, 0.009679447003620174], "level by country/IT/0": [-0.00771899516903908, 0.01886511731134011], "level by origin/domestic/0": [-0.00771899516903908, 0.01886511731134011], "drift by market//0": [-5.084855218817519e-05, 0.0006205992303438513], "drift by market//1": [0.00028767469298291863, 0.0006199862294152206], "drift by market//2": [1.4724684729396129e-06, 0.0006191520847752827], "drift by market//3": [-0.00010981474125929445, 0.0006163333011333976], "drift by market//4": [0.0014776955777290645, 0.0006187123401427008], "drift by market//5": [0.0, 0.0006207060451028104], "drift by market//6": [0.0, 0.0006207060451028104], "drift by market//7": [0.0, 0.0006207060451028104], "drift by home/IT/0": [-5.084855218817519e-05, 0.0006205992303438513], "drift by home/IT/1": [0.00028767469298291863, 0.0006199862294152206], "drift by home/IT/2": [1.4724684729396129e-06, 0.0006191520847752827], "drift by home/IT/3": [-0.00010981474125929445, 0.0006163333011333976], "drift by home/IT/4": [0.0014776955777290645, 0.0006187123401427008], "drift by home/IT/5": [0.0, 0.0006207060451028104], "drift by home/IT/6": [0.0, 0.0006207060451028104], "drift by home/IT/7": [0.0, 0.0006207060451028104], "season by market//0": [-0.005056043396781429, 0.0023746654036133578], "season by market//1": [0.002699509074983372, 0.002346061486123563], "season by home/IT/0": [-0.012475481141267702, 0.0056708246736175355], "season by home/IT/1": [0.006660875295705447, 0.005510384965817511]}}}, "rhythm": {"week": [0.014423451888614724, 0.015784148900970043, -0.013461275691435166, 0.020356894872520993, -0.012740308623058711, -0.017281610869997615, -0.005029906747861095], "week_variance": 0.001516696618059858, "drift_variance": 0.0001, "noise_variance": 0.0009}, "scales": {"google//EUR": [1.2, 0.9348633879781422]}}}');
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
INSERT INTO "runs" VALUES(1,'nightly','2026-06-15','2027-01-02 04:22:56.000000','2027-01-02 04:22:59.000000','done','{"monitor-trends": {"series": 1, "rises": 0, "falls": 0}, "open-countries": {"suggestions": 0, "campaigns": 0, "campaigns_without": 1}, "coldstart-init": {"curves": 2, "campaigns": 1, "campaigns_without": 0}, "suggest-bids": {"campaigns": {"grow": 1}, "bids": {"raised": 1, "lowered": 0, "held": 0, "new": 2, "without advice": 0}, "dropped_rows": {"a missing, negative or impossible number": 0, "more clicks than impressions": 0, "cost without clicks": 0, "clicks without cost": 0, "traffic at a bid of 0": 0}}}','0.1.0','{"database": {"connect_seconds": 10, "query_seconds": 900, "retries": 3}, "tables": {"hotels": "hotels", "constraints": "constraints", "bid_limits": "bid_limits", "metasearches_countries": "metasearches_countries", "bids": "bids", "observations": "observations"}, "data": {"delay_days": 2, "window_days": 60, "memory_days": 365, "booking_completion": [0.8, 0.85, 0.89, 0.92, 0.94, 0.96, 0.97, 0.98, 0.99]}, "bidding": {"strategy": "pooled", "confidence": 0.95, "min_step": 0.05, "max_step": 0.3, "weekly_growth": 2.0, "unproved_growth": 2.0, "kept_revenue": 0.8}, "theses": {"aggregation": "dynamic", "bound": "quantile"}, "openings": {"method": "forecast", "per_campaign": 3, "excluded_countries": []}, "continent_weights": {"europe": 0.7, "north_america": 0.7, "asia": 0.4, "oceania": 0.4, "south_america": 0.25, "africa": 0.25, "antarctica": 0.0}, "trends": {"detector": "calibrated", "false_alarms_a_year": 0.25, "cusum_days": 15, "cusum_threshold": 4.0, "cusum_slack": 0.3333333333333333, "adwin_threshold": 0.85}, "coldstart": {"method": "pooled"}, "files": {"columns": {}}}',NULL,NULL,'example',1);
CREATE TABLE trend_runs (
	as_of DATE NOT NULL, 
	detector VARCHAR(16) NOT NULL, 
	PRIMARY KEY (as_of)
);
INSERT INTO "trend_runs" VALUES('2026-06-15','calibrated');
CREATE INDEX campaign_plans_by_hotel ON campaign_plans (hotel_id, as_of);
CREATE INDEX observations_by_hotel ON observations (hotel_id, date, metasearch, user_country, device, impressions, clicks, cost, conversions, conversion_value, eligible_impressions, bid_device);
COMMIT;
