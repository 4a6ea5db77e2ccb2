FROM node:24-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY tsconfig.json bundle-pages.js ./
COPY proto proto
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts

# Labs and scenarios, with every program that they need: docker build --target lab
FROM node:24-slim AS lab
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/proto proto
COPY --from=build /app/dist dist
COPY examples examples
COPY deploy deploy
ENV XDG_CACHE_HOME=/var/cache/lab XDG_STATE_HOME=/var/tmp/lab
ARG AUTOSCALER=auto
# Open to every user, so that --user can match the owner of a mounted directory.
RUN node dist/cli/main.js lab install --autoscaler "$AUTOSCALER" --kubectl && chmod -R a+rwX /var/cache/lab
# A lab takes what is on PATH, so these are the programs that run, whichever versions they are.
RUN ln -s /var/cache/lab/kwok-grpc-provider/*/bin/* /usr/local/bin/ \
  && chmod +x dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/kwok-grpc-provider
WORKDIR /data
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["lab", "up", "--autoscaler", "auto"]

FROM node:24-slim AS provider
WORKDIR /app
COPY --from=build /app/package.json ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/proto proto
COPY --from=build /app/dist dist
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 1000:1000
EXPOSE 8086 8080
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve"]
