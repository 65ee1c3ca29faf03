// Package git tests, through the real binary, the agent's and the person's work with branches
// and remotes, on real repositories.
package git
