-- The least that a night needs: it reads the inputs, and writes only adsopt's own tables.
-- Run `adsopt init-db` as an administrator first, since a grant needs its table. Then create the
-- account, and run this file in adsopt's database:
--
--     CREATE USER adsopt@localhost IDENTIFIED BY '...';
--     mariadb ads < sql/grants.mariadb.sql
--
-- Change the host if adsopt runs on another machine, and the inputs' names if you changed them.
-- The same grants serve every command but init-db, import and prune: see the end.

GRANT SELECT ON hotels TO adsopt@localhost;
GRANT SELECT ON constraints TO adsopt@localhost;
GRANT SELECT ON bid_limits TO adsopt@localhost;
GRANT SELECT ON metasearches_countries TO adsopt@localhost;
GRANT SELECT ON bids TO adsopt@localhost;
GRANT SELECT ON observations TO adsopt@localhost;

GRANT SELECT ON adsopt_format TO adsopt@localhost;
GRANT SELECT, INSERT, UPDATE ON runs TO adsopt@localhost;
GRANT SELECT, INSERT, DELETE ON bid_suggestions TO adsopt@localhost;
GRANT SELECT, INSERT, DELETE ON campaign_plans TO adsopt@localhost;
GRANT SELECT, INSERT, DELETE ON bid_anchors TO adsopt@localhost;
GRANT SELECT, INSERT, DELETE ON market_priors TO adsopt@localhost;
GRANT SELECT, INSERT, DELETE ON opportunity_suggestions TO adsopt@localhost;
GRANT SELECT, INSERT, DELETE ON coldstart_priors TO adsopt@localhost;
GRANT SELECT, INSERT, DELETE ON country_trends TO adsopt@localhost;
GRANT SELECT, INSERT, DELETE ON trend_runs TO adsopt@localhost;

-- An account that prunes also needs:
--     GRANT DELETE ON runs TO adsopt@localhost;
-- An account that imports also needs, for each input that it fills:
--     GRANT INSERT, UPDATE, DELETE ON observations TO adsopt@localhost;
