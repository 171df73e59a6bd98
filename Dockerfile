FROM node:26-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
# The "prepare" script would build before the sources are here, and no dependency needs a script of its own.
RUN npm ci --ignore-scripts
COPY tsconfig.json ./
COPY scripts/bundle.js scripts/
COPY src src
RUN npm run build

FROM node:26-slim AS dependencies
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts

FROM node:26-slim
ENV NODE_ENV=production PORT=4000
# Installed at the root, so that a module in /config can import this package and its copy of graphql.
COPY --from=dependencies /app/node_modules /node_modules
COPY --from=build /app/dist /node_modules/tablestore-graphql/dist
COPY package.json LICENSE /node_modules/tablestore-graphql/
COPY schema /node_modules/tablestore-graphql/schema
# serve reads tablestore-graphql.yaml from here.
WORKDIR /config
# The image's "node" user, by number so that Kubernetes can check runAsNonRoot.
USER 1000:1000
EXPOSE 4000
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then((r) => process.exit(r.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["node", "/node_modules/tablestore-graphql/dist/cli/main.js"]
CMD ["serve", "--host", "0.0.0.0"]
