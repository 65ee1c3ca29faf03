package config

import "reasonix/providers/catalogue"

// Vendor is a ready-made provider, offered at first run.
type Vendor struct {
	// Label is the name to show.
	Label string
	// KeyURL is where a person gets a key. It is empty for a local server.
	KeyURL string
	// Provider has no Models when only the person knows what is installed.
	Provider Provider
}

// Vendors lists the ready-made providers, the default first.
func Vendors() (vendors []Vendor) {
	for _, preset := range catalogue.Presets() {
		p := Provider{Name: preset.Name, Kind: preset.Kind, BaseURL: preset.BaseURL, APIKeyEnv: preset.KeyEnv, Models: preset.Models}
		if preset.Window > 0 {
			p.ContextWindow = &preset.Window
		}
		if preset.KeyEnv == "" {
			p.Price = &Price{}
		}
		vendors = append(vendors, Vendor{preset.Label, preset.KeyURL, p})
	}
	return vendors
}
