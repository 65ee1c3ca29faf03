// Package upgrade opens what a release has stored with today's binary, through the
// API and the command line.
//
// testdata/v1.tar.gz is a home and two projects as commit 1ce7c21 left them, and
// expected.json, which is what that release then showed of them. It is never written
// again: a new format brings a migration that keeps these tests passing. A later
// release records an archive of its own, as TestRecord says.
//
// Stored names and fingerprints are hashes of paths. So that no byte has to be
// rewritten, the binary runs in a mount namespace that has the copy at /srv.
package upgrade
