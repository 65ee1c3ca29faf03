//go:build !amd64 && !arm64

package observe

// abis has no table for this processor, whose commands go unobserved.
func abis() []abi { return nil }
