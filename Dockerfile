# `openenv build` and Hugging Face Spaces look for this file here. By hand: docker build -t afterstate .

FROM node:22-bookworm-slim AS build
WORKDIR /build
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . ./
# Packing builds, and keeps just the files that an installation has.
RUN npm pack --silent && mkdir image && tar -xzf afterstate-*.tgz --strip-components=1 -C image
RUN npm prune --omit=dev --omit=optional --ignore-scripts --no-audit --no-fund && mv node_modules image/

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build /build/image ./
# OpenEnv's Docker provider and Hugging Face Spaces start it without a token. AFTERSTATE_TOKEN still turns one on.
ENV AFTERSTATE_HOST=0.0.0.0 AFTERSTATE_ALLOW_ANONYMOUS=true NODE_ENV=production HOME=/tmp
# The files stay root's, and only /tmp is written to. Spaces run as this user too.
USER 1000:1000
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.AFTERSTATE_PORT ?? 8000}/health`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve"]
