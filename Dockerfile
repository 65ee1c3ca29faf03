# Bubblewrap needs user namespaces and a /proc of its own, which Docker denies by
# default. docs/install.md has the options to run this image with.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN make build VERSION="$VERSION"

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates curl git tini \
 && rm -rf /var/lib/apt/lists/*
# Bubblewrap needs no capability when it runs as an ordinary user. UID should be
# that of the workspace's owner.
ARG UID=1000
RUN useradd --create-home --uid "$UID" reasonix \
 && install -d -o reasonix -m 700 /home/reasonix/.reasonix \
 && install -d -o reasonix /workspace
COPY --from=build /src/reasonix /usr/local/bin/reasonix
USER reasonix
WORKDIR /workspace
VOLUME /home/reasonix/.reasonix
EXPOSE 8787
# Tini collects the processes that commands leave behind.
ENTRYPOINT ["tini", "--", "reasonix"]
CMD ["serve", "--addr", "0.0.0.0:8787", "--no-open"]
