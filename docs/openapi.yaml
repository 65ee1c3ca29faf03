openapi: 3.1.0
info:
  title: Reasonix
  version: "1"
  description: The JSON API of `reasonix serve`. api.md explains errors, the Idempotency-Key header that any POST takes, the event socket and the older clients' routes.
servers:
  - url: http://127.0.0.1:8787
security:
  - token: []

paths:
  /healthz:
    get:
      summary: Whether the server is up
      security: []
      responses: {"200": {description: ok}}
  /metrics:
    get:
      summary: Metrics
      responses: {"200": {description: Prometheus text}, default: {$ref: "#/components/responses/Error"}}
  /auth/token:
    post:
      summary: Trade the token for a cookie, which works wherever the token does
      security: []
      requestBody: {content: {application/json: {schema: {required: [token], properties: {token: {type: string}}}}}}
      responses:
        "204":
          description: Logged in
          headers:
            Set-Cookie: {schema: {type: string}}
            X-Reasonix-Serve-Capabilities: {description: Comma-separated names, schema: {type: string}}
            X-Reasonix-Sandbox-Enforcement: {schema: {$ref: "#/components/schemas/Enforcement"}}
        default: {$ref: "#/components/responses/Error"}
  /login:
    post:
      summary: Trade the password or token for a cookie
      security: []
      requestBody:
        content:
          application/x-www-form-urlencoded:
            schema: {properties: {password: {type: string}, token: {type: string}, next: {type: string, description: The path to go on to}}}
      responses: {"303": {description: Logged in}, default: {$ref: "#/components/responses/Error"}}
  /logout:
    post:
      summary: End this login, or with all every login
      parameters: [{name: all, in: query, schema: {type: boolean}}]
      responses: &done {"204": {description: Done}, default: {$ref: "#/components/responses/Error"}}

  /api/v1/capabilities:
    get:
      summary: The version and what the sandbox enforces
      responses:
        "200":
          description: What this server can do
          content:
            application/json:
              schema:
                properties:
                  version: {type: string}
                  capabilities: {type: array, items: {type: string}}
                  presets: {type: array, items: {$ref: "#/components/schemas/Preset"}}
                  sandbox:
                    properties:
                      enforcement: {$ref: "#/components/schemas/Enforcement"}
                      backend: {type: string}
                      problem: {type: string}
                      remedy: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/workspaces:
    get:
      summary: The folders that the page offers
      responses:
        "200": {description: Their paths, content: {application/json: {schema: {properties: {workspaces: {type: array, items: {type: string}}}}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: "Add a folder, first cloning into it or making it an empty repository if asked"
      requestBody: {content: {application/json: {schema: {properties: {path: {type: string}, clone: {type: string}, init: {type: boolean}}}}}}
      responses:
        "201": {description: "Its real path"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/models:
    get:
      summary: The configured models
      parameters: [{name: workspace, in: query, schema: {type: string}}]
      responses:
        "200":
          description: The models, without their addresses or keys
          content:
            application/json:
              schema:
                properties:
                  models:
                    type: array
                    items: {properties: {model: {type: string}, kind: {type: string}, contextWindow: {type: integer}, vision: {type: boolean}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/usage:
    get:
      summary: Tokens and cost
      responses:
        "200":
          description: Today, the week, the month and all time, each with its models and sessions, and the last 30 days
          content:
            application/json:
              schema:
                properties:
                  periods: &groups {type: array, items: {allOf: [{$ref: "#/components/schemas/Totals"}], properties: {name: {type: string}, claudeEquivUsd: {type: number}}}}
                  days: *groups
                  skipped: {properties: {unreadable: {type: integer}, newer: {type: integer}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/search:
    get:
      summary: Search conversations
      parameters: [{name: q, in: query, required: true, schema: {type: string}}]
      responses:
        "200":
          description: The conversations that match
          content:
            application/json:
              schema:
                properties:
                  hits: {type: array, items: {allOf: [{$ref: "#/components/schemas/Summary"}], properties: {snippet: {type: string}, seq: {type: integer}}}}
        default: {$ref: "#/components/responses/Error"}

  /api/v1/sessions:
    get:
      summary: List conversations, latest first
      responses:
        "200": {description: The list, content: {application/json: {schema: {properties: {sessions: {type: array, items: {$ref: "#/components/schemas/Summary"}}}}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Start a conversation
      requestBody:
        content:
          application/json:
            schema:
              properties:
                workspace: {type: string}
                preset: {$ref: "#/components/schemas/Preset"}
                mode: {$ref: "#/components/schemas/Mode"}
                model: {type: string}
                effort: {type: string}
                title: {type: string}
                worktree: {type: boolean, description: Work in a git worktree of its own}
                carry: {type: boolean, description: Give that worktree a copy of the uncommitted changes}
                capUsd: {type: number}
      responses: &created {"201": {$ref: "#/components/responses/State"}, default: {$ref: "#/components/responses/Error"}}
  /api/v1/sessions/{id}:
    parameters: [&id {$ref: "#/components/parameters/id"}]
    get:
      summary: Read its state
      responses: &state {"200": {$ref: "#/components/responses/State"}, default: {$ref: "#/components/responses/Error"}}
    patch:
      summary: Change the settings or label that are given, also in mid-turn
      requestBody:
        content:
          application/json:
            schema:
              properties:
                preset: {$ref: "#/components/schemas/Preset"}
                mode: {$ref: "#/components/schemas/Mode"}
                model: {type: string}
                effort: {type: string}
                branch: {type: integer}
                harvest: {type: boolean}
                capUsd: {type: number}
                expectedRevision: {type: integer, description: 409 unless this is the current revision}
                title: {type: string}
                pinned: {type: boolean}
                archived: {type: boolean}
      responses: *state
    delete: {summary: Stop and remove it, responses: *done}
  /api/v1/sessions/{id}/messages:
    parameters: [*id]
    get:
      summary: Read the messages that no rewind has taken out
      responses:
        "200": {description: Oldest first, content: {application/json: {schema: {properties: {messages: {type: array, items: {$ref: "#/components/schemas/Message"}}}}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Send a message or a slash command
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Input"}}}}
      responses:
        "202":
          description: It is on disk
          content:
            application/json:
              schema:
                properties:
                  started: {type: boolean}
                  queued: {type: boolean}
                  text: {type: string, description: A command's output in Markdown}
                  open: {type: string, description: The conversation that a command leads to}
                  startedThere: {type: boolean, description: A turn began in that conversation}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/events:
    parameters: [*id]
    get:
      summary: Follow its events over a WebSocket
      parameters: [{name: after, in: query, schema: {type: integer, minimum: 0, default: 0}}]
      responses: {"101": {description: One JSON event a message, content: {application/json: {schema: {$ref: "#/components/schemas/Event"}}}}, default: {$ref: "#/components/responses/Error"}}
  /api/v1/sessions/{id}/cancel:
    parameters: [*id]
    post: {summary: Stop the turn, responses: *done}
  /api/v1/sessions/{id}/shell:
    parameters: [*id]
    post:
      summary: Run a command as the user, outside the sandbox. It starts no turn; the model gets its masked output with the next request.
      requestBody:
        content:
          application/json:
            schema: {required: [command], properties: {command: {type: string}}}
      responses:
        "200": {description: "`{id, command, text, ms, exitCode}`, if it ends within 10 seconds"}
        "202": {description: "`{id}`; it goes on, and ends as an event of type `shell`"}
  /api/v1/sessions/{id}/shell/{command}:
    parameters: [*id, {name: command, in: path, required: true, schema: {type: string}}]
    delete: {summary: Stop such a command, responses: *done}
  /api/v1/sessions/{id}/terminals:
    parameters: [*id]
    get:
      summary: List the terminals
      responses:
        "200": {description: "`{terminals: [{id, exitCode}]}`"}
    post:
      summary: Start the user's shell on a pseudo-terminal, by default of 80 by 24
      requestBody:
        content:
          application/json:
            schema: {properties: {cols: {type: integer}, rows: {type: integer}}}
      responses:
        "201": {description: "`{id}`"}
  /api/v1/sessions/{id}/terminals/{terminal}:
    parameters: [*id, {name: terminal, in: path, required: true, schema: {type: string}}]
    get:
      summary: A WebSocket to a terminal, which first gives the screen so far
      responses:
        "101": {description: "Binary frames are the terminal's bytes, both ways. A text frame `{cols, rows}` sets or reports the size, and `{exitCode}` reports the end."}
    delete: {summary: Hang a terminal up, responses: *done}
  /api/v1/sessions/{id}/previews:
    parameters: [*id]
    get:
      summary: The ports that the conversation's jobs and terminals listen on
      responses:
        "200": {description: "`{previews: [{port, url}]}`. Each url is a path on this server, which needs the login and leads to the app."}
  /api/v1/sessions/{id}/approvals/{card}:
    parameters: [*id, {name: card, in: path, required: true, schema: {type: string}}]
    post:
      summary: Answer a card; 409 when it is stale
      requestBody:
        content:
          application/json:
            schema:
              required: [decision, revision]
              properties:
                decision: {enum: [once, session, deny]}
                revision: {type: integer}
                text: {type: string, description: "A question's answer, feedback on a plan, or the reason for a denial"}
                values: {type: object, description: A filled-in form}
      responses: *done
  /api/v1/sessions/{id}/grants/{grant}:
    parameters: [*id, {name: grant, in: path, required: true, schema: {type: string}}]
    delete: {summary: Revoke a grant, responses: *done}
  /api/v1/sessions/{id}/queue:
    parameters: [*id]
    post: {summary: Send what a stop or a restart left in the queue, responses: *done}
  /api/v1/sessions/{id}/queue/{message}:
    parameters: [*id, {name: message, in: path, required: true, schema: {type: string}}]
    patch:
      summary: Edit a queued message
      requestBody: {content: {application/json: {schema: {required: [text], properties: {text: {type: string}}}}}}
      responses: *done
    delete: {summary: Withdraw a queued message, responses: *done}
  /api/v1/sessions/{id}/fork:
    parameters: [*id]
    post:
      summary: Copy the conversation, without its grants
      requestBody:
        content:
          application/json:
            schema:
              properties:
                before: {type: integer, description: "The seq of the first user message to leave out, or of a rewind whose messages are wanted back"}
                worktree: {type: boolean, description: Give the copy a worktree with the files as they were then}
      responses: *created
  /api/v1/sessions/{id}/undo:
    parameters: [*id]
    post:
      summary: Put back the files that a turn changed; 409 where the user has since changed one
      requestBody: &restore
        content:
          application/json:
            schema:
              properties:
                turn: {type: integer, description: "From the state's undoable or undone; the last by default"}
                earlier: {type: boolean, description: Pass over the last turns if they changed nothing}
                spare: &spare {type: boolean, description: Leave the files that conflict and restore the rest}
                overwrite: &overwrite {type: boolean, description: Restore the files that conflict too and keep what they held}
      responses: &changes
        "200":
          description: What was restored
          content:
            application/json:
              schema:
                properties:
                  files: {type: array, items: {properties: {path: {type: string}, status: {enum: [added, modified, deleted]}}}}
                  git: {type: array, items: {type: string}, description: "Branches and tags by name, HEAD, index, stash and the like"}
                  uncovered: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/redo:
    parameters: [*id]
    post: {summary: Make an undone turn's changes again, requestBody: *restore, responses: *changes}
  /api/v1/sessions/{id}/rewind:
    parameters: [*id]
    post:
      summary: Go back to just before a user message
      requestBody:
        content:
          application/json:
            schema: {required: [seq], properties: {seq: {type: integer}, files: {type: boolean, description: Undo the files too}, spare: *spare, overwrite: *overwrite}}
      responses:
        "200": {description: That message, content: {application/json: {schema: {$ref: "#/components/schemas/Input"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/uploads:
    parameters: [*id]
    post:
      summary: Store a file of up to 25 MB
      parameters: [{name: name, in: query, required: true, schema: {type: string}}]
      requestBody: {content: {application/octet-stream: {}}}
      responses:
        "201": {description: For a message's attachments, content: {application/json: {schema: {$ref: "#/components/schemas/Attachment"}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/uploads/{blob}:
    parameters: [*id, {name: blob, in: path, required: true, schema: {type: string}}]
    get:
      summary: Download an attachment
      responses: {"200": {description: Its bytes, content: {application/octet-stream: {}}}, default: {$ref: "#/components/responses/Error"}}
  /api/v1/push/key:
    get:
      summary: The server's VAPID key, which a browser subscribes with
      responses:
        "200": {description: A P-256 point in base64url, content: {application/json: {schema: {properties: {key: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/push/subscriptions:
    post:
      summary: Push to a browser when a card waits or work ends
      requestBody: {content: {application/json: {schema: {description: A PushSubscription, required: [endpoint, keys], properties: {endpoint: {type: string}, keys: {type: object}, language: {type: string}}}}}}
      responses: *done
    delete:
      summary: Stop pushing to a browser
      requestBody: {content: {application/json: {schema: {required: [endpoint], properties: {endpoint: {type: string}}}}}}
      responses: *done
  /api/v1/sessions/{id}/files/{path}:
    parameters: [*id, {name: path, in: path, required: true, description: From the conversation's folder; it may hold slashes, schema: {type: string}}]
    get:
      summary: Read a file of the workspace
      responses: {"200": {description: "Its bytes, with an ETag", content: {application/octet-stream: {}}}, default: {$ref: "#/components/responses/Error"}}
    put:
      summary: Save a file of up to 25 MB, keep what it held, and tell the model; 412 if it has changed, 428 without either header
      parameters:
        - {name: If-Match, in: header, description: The ETag of the version to replace, schema: {type: string}}
        - {name: If-None-Match, in: header, description: For a new file, schema: {enum: ["*"]}}
      requestBody: {content: {application/octet-stream: {}}}
      responses: {"201": {description: "Created, with the ETag"}, "204": {description: "Saved, with the new ETag"}, default: {$ref: "#/components/responses/Error"}}
    patch:
      summary: Move a file or folder to a path that is free
      requestBody: {content: {application/json: {schema: {required: [path], properties: {path: {type: string}}}}}}
      responses: *done
    delete: {summary: "Delete a file or folder, which is kept", responses: *done}
  /api/v1/sessions/{id}/jobs/{job}:
    parameters: [*id, {name: job, in: path, required: true, schema: {type: string}}]
    get:
      summary: Read a background job's output
      responses:
        "200": {description: The output so far, content: {application/json: {schema: {properties: {output: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
    delete: {summary: Stop a background job, responses: *done}
  /api/v1/sessions/{id}/worktree:
    parameters: [*id]
    delete: {summary: "Discard the worktree with its work, which is kept", responses: *done}
  /api/v1/sessions/{id}/worktree/merge:
    parameters: [*id]
    post:
      summary: Commit the worktree and merge it into the workspace; 409 on a conflict
      requestBody: {content: {application/json: {schema: {properties: {message: {type: string}}}}}}
      responses:
        "200": {description: The commit, content: {application/json: {schema: {properties: {hash: {type: string}, author: {type: string}, subject: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/git:
    parameters: [*id]
    get:
      summary: "How the branch stands to its upstream, as of the last fetch"
      responses:
        "200": {description: "branch, upstream, ahead, behind, merging and conflicts"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/git/branch:
    parameters: [*id]
    post:
      summary: "Switch to a branch, tracking a remote one or creating it if need be"
      requestBody: {content: {application/json: {schema: {properties: {name: {type: string}}}}}}
      responses:
        "200": {description: "How the branch then stands, as for GET git"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/git/commit:
    parameters: [*id]
    post:
      summary: "Commit the changes, or those to some paths; without a message the model suggests one"
      requestBody: {content: {application/json: {schema: {properties: {message: {type: string}, paths: {type: array, items: {type: string}}}}}}}
      responses:
        "200": {description: "How the branch then stands, with commit and leftOut"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/git/push:
    parameters: [*id]
    post:
      summary: "Push the branch, never by force, and set its upstream"
      responses:
        "200": {description: "How the branch then stands, as for GET git"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/git/fetch:
    parameters: [*id]
    post:
      summary: "Fetch from the remote"
      responses:
        "200": {description: "How the branch then stands, as for GET git"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/git/pull:
    parameters: [*id]
    post:
      summary: "Fetch and join the upstream; a merge that conflicts is left under way"
      responses:
        "200": {description: "How the branch then stands, as for GET git"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/git/merge:
    parameters: [*id]
    post:
      summary: "Merge a branch into the current one"
      requestBody: {content: {application/json: {schema: {properties: {name: {type: string}}}}}}
      responses:
        "200": {description: "How the branch then stands, as for GET git"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: "Abort the merge, keeping the files as they were"
      responses:
        "204": {description: "Aborted"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/git/merge/finish:
    parameters: [*id]
    post:
      summary: "Commit a merge whose conflicts are resolved in the files"
      responses:
        "200": {description: "How the branch then stands, as for GET git"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/git/pull-request:
    parameters: [*id]
    get:
      summary: "The branch's pull request"
      responses:
        "200": {description: "link, which opens one on the forge, and open, with number, title and url"}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: "Push, and open a pull request through gh or glab"
      requestBody: {content: {application/json: {schema: {properties: {title: {type: string}, body: {type: string}, base: {type: string}}}}}}
      responses:
        "200": {description: "link, which opens one on the forge, and open, with number, title and url"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/git/feedback:
    parameters: [*id]
    post:
      summary: "Send the pull request's failed checks and open review comments to the agent"
      responses:
        "204": {description: "Sent"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/errands:
    get:
      summary: "The git work that is under way, while its own request waits"
      responses:
        "200": {description: "errands, each with id, title, progress and perhaps a question with id, kind (confirm, text or secret) and text"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/errands/{errand}:
    parameters: [{name: errand, in: path, required: true, schema: {type: string}}]
    delete:
      summary: "Stop it"
      responses:
        "204": {description: "It is stopping"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/errands/{errand}/answer:
    parameters: [{name: errand, in: path, required: true, schema: {type: string}}]
    post:
      summary: "Answer its question"
      requestBody: {content: {application/json: {schema: {properties: {question: {type: string}, text: {type: string}, decline: {type: boolean}}}}}}
      responses:
        "204": {description: "Answered"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/sessions/{id}/export:
    parameters: [*id]
    get:
      summary: Export the conversation
      parameters: [{name: format, in: query, schema: {enum: [markdown, json], default: markdown}}]
      responses:
        "200": {description: "What the page shows, or every event", content: {text/markdown: {}, application/json: {}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/kept:
    get:
      summary: What was overwritten or removed in the last 30 days, newest first
      responses:
        "200": {description: The entries, content: {application/json: {schema: {properties: {kept: {type: array, items: {$ref: "#/components/schemas/Kept"}}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/kept/{entry}:
    parameters: [&entry {name: entry, in: path, required: true, schema: {type: string}}]
    get:
      summary: What restoring an entry would change, with secrets masked
      responses:
        "200":
          description: The entry and its first 300 files
          content:
            application/json:
              schema:
                allOf: [{$ref: "#/components/schemas/Kept"}]
                properties:
                  files: {type: array, items: {properties: {path: {type: string}, effect: {enum: [returns, replaces, removes, nothing]}, diff: {type: string}, remark: {type: string}}}}
                  unlisted: {type: integer}
        default: {$ref: "#/components/responses/Error"}
    delete: {summary: Erase an entry for good, responses: *done}
  /api/v1/kept/{entry}/restore:
    parameters: [*entry]
    post:
      summary: Put an entry back, and keep what that replaces
      responses:
        "200":
          description: The entry, which stays
          content: {application/json: {schema: {allOf: [{$ref: "#/components/schemas/Kept"}], properties: {replaced: {type: string, description: The entry with what was overwritten}}}}}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
  responses:
    State: {description: The conversation, content: {application/json: {schema: {$ref: "#/components/schemas/State"}}}}
    Error:
      description: A refusal or a failure
      content:
        application/json:
          schema:
            required: [code, error]
            properties:
              code: {type: string}
              error: {type: string}
              phrase: {type: object, description: The error as keys and values from which the page translates}
              paths: {type: array, items: {type: string}, description: "For cannot_keep, what would be gone for good"}
              lose: {type: string, description: "For cannot_keep, the value of the query parameter lose that confirms it"}
  schemas:
    Kept:
      properties:
        id: {type: string}
        at: {type: integer, description: Unix milliseconds}
        expires: {type: integer, description: Unix milliseconds}
        kind: {enum: [files, worktree, conversation, memory, profile, automation, setting]}
        reason: {type: string}
        workspace: {type: string}
        conversation: {type: string}
        paths: {type: array, items: {type: string}, description: "The first 100, from the workspace where they lie in it"}
        more: {type: integer}
        refs: {type: array, items: {type: string}}
        size: {type: integer}
        cut: {type: boolean, description: The action stopped half-way and was not taken back}
    Preset: {enum: [read-only, workspace-write, danger-full-access]}
    Mode: {enum: [normal, plan, goal]}
    Enforcement: {enum: [full, partial, unavailable]}
    Totals:
      properties:
        requests: {type: integer}
        prompt: {type: integer}
        completion: {type: integer}
        cacheHit: {type: integer}
        costUsd: {type: number, description: Leaves out the unpriced requests}
        savedUsd: {type: number}
        unpriced: {type: integer}
    Summary:
      properties:
        id: {type: string}
        title: {type: string}
        pinned: {type: boolean}
        archived: {type: boolean}
        workspace: {type: string}
        parent: {type: string}
        worktree: {type: string, description: Its branch}
        created: {type: integer, description: Unix milliseconds}
        updated: {type: integer, description: Unix milliseconds}
        messages: {type: integer}
        totals: {$ref: "#/components/schemas/Totals"}
        status: {enum: [idle, running, waiting]}
        unseenFailure: {type: boolean, description: The last turn failed and nobody has looked since}
        stalled: {type: boolean, description: "A restart broke off a turn that could not go on by itself; a message carries on, and cancel leaves it"}
        asking: {type: boolean, description: "A plan or question awaits an answer, also while idle after a restart"}
        problem: {type: string, description: Why it cannot be opened or saved}
    State:
      allOf: [{$ref: "#/components/schemas/Summary"}]
      properties:
        preset: {$ref: "#/components/schemas/Preset"}
        mode: {$ref: "#/components/schemas/Mode"}
        model: {type: string}
        effort: {type: string}
        branch: {type: integer}
        harvest: {type: boolean}
        capUsd: {type: number}
        revision: {type: integer, description: Advances when the preset changes or a grant is revoked}
        dir: {type: string, description: Where its tools work}
        seq: {type: integer, description: The last stored event}
        pending: {type: array, items: {$ref: "#/components/schemas/Card"}}
        queue: {type: array, items: {allOf: [{$ref: "#/components/schemas/Input"}], properties: {id: {type: string}}}}
        grants: {type: array, items: {properties: {id: {type: string}, scope: {type: string}, text: {type: string}}}}
        goal: {properties: {objective: {type: string}, status: {enum: [active, complete, blocked, stopped, limit]}, round: {type: integer}, reason: {type: string}}}
        todos: {type: array, items: {properties: {content: {type: string}, status: {enum: [pending, in_progress, completed]}}}}
        running: {type: array, items: {properties: {id: {type: string}, name: {type: string}, started: {type: integer}}}}
        jobs: {type: array, items: {properties: {id: {type: string}, command: {type: string}, running: {type: boolean}, exitCode: {type: integer}}}}
        context: {properties: {used: {type: integer}, window: {type: integer}}}
        retry: {type: object, description: Set while a failed request waits to be tried again}
        silence: {type: object, description: "Set once the model has sent nothing for 15 seconds: its `model`, and `since` in Unix milliseconds"}
        undoable: {type: array, items: {type: integer}}
        undone: {type: array, items: {type: integer}}
    Card:
      properties:
        id: {type: string}
        kind: {enum: [approval, network, question, plan, spend, form]}
        revision: {type: integer}
        from: {type: string, description: The subagent or MCP server that asks}
        text: {type: string}
        action: {properties: {tool: {type: string}, effect: {type: string}, target: {type: string}, diff: {type: string}, preview: {type: string}}}
        scope: {type: string, description: What the decision session would cover}
        choices: {type: array, items: {type: string}}
        multiple: {type: boolean}
        schema: {type: object}
        url: {type: string}
    Event:
      description: api.md lists the fields of the common types. Ignore a type that you do not know.
      required: [type]
      properties:
        seq: {type: integer, description: Only stored events have one}
        ts: {type: integer, description: Unix milliseconds}
        type:
          examples: [prefix, settings, label, user, queued, withdrawn, note, shell, assistant, tool_result, usage, card, decision, notice, compaction, withheld,
            rewind, undo, redo, changes, turn_end, goal, route, plan, subagent, subagent_end, branch, harvest, delta, reasoning_delta, discard, progress, state]
        child:
          description: For subagent and subagent_end. One that could not be started has an empty id.
          properties: {id: {type: string}, name: {type: string}, task: {type: string}, planner: {type: boolean}}
        outcome: {enum: [done, stopped, interrupted, failed], description: For turn_end and subagent_end}
        cause: {description: "For subagent_end, the phrase that says why it failed"}
    Attachment:
      properties: {blob: {type: string}, name: {type: string}, mediaType: {type: string}, size: {type: integer}}
    Input:
      properties:
        text: {type: string}
        attachments: {type: array, items: {$ref: "#/components/schemas/Attachment"}}
    Message:
      properties:
        seq: {type: integer}
        ts: {type: integer, description: Unix milliseconds}
        role: {enum: [user, assistant, tool]}
        content: {type: string}
        citations:
          type: array
          items: {properties: {target: {type: string}, ok: {type: boolean}, path: {type: string}, line: {type: integer}, endLine: {type: integer}, reason: {type: string}}}
        attachments: {type: array, items: {$ref: "#/components/schemas/Attachment"}}
        reasoning: {type: string}
        calls: {type: array, items: {properties: {id: {type: string}, name: {type: string}, arguments: {type: string}}}}
        partial: {type: boolean, description: The reply was stopped half-way}
        call: {type: string, description: The call that a tool's message answers}
        tool: {type: string}
        failed: {type: boolean}
