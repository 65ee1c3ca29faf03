// Package notices holds the licences of all that the program links or embeds.
package notices

import _ "embed"

// FileName is what a release calls the notices.
const FileName = "THIRD_PARTY_LICENSES.txt"

// Text has every licence, under the names of what it covers.
//
//go:generate go run ./gather
//go:embed THIRD_PARTY_LICENSES.txt
var Text string
