# This file has never been run: no Docker was at hand. See docs/running.md.
services:
  caderninho:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 40s # longer than CADERNINHO_DRAIN_SECONDS
    ports:
      - 127.0.0.1:8000:8000 # for this machine and its HTTPS proxy only
    env_file:
      - path: .env # the variables of docs/configuration.md
        required: false
    volumes:
      - data:/data
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
