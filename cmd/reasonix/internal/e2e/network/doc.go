// Package network tests, through the real binary, what commands and web_fetch can reach:
// the cards, the settings, and real package managers against mirrors that the tests serve.
package network
