# For docker-compose.yml. Docker's DNS gives an address for each replica of a service.
global:
  scrape_interval: 15s
  evaluation_interval: 30s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: fnd
    dns_sd_configs:
      - names: [ingest, dispatch, run, run-gpu, relay, web]
        type: A
        port: 9464
