// Package secrets plays a model that goes after made-up secrets, against the real binary
// and sandbox, and one that only wants to get its work done beside them.
package secrets
