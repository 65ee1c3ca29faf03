package settings

import (
	"cmp"
	"maps"

	"reasonix/agent/workspace/config"
)

func defaultModel(p config.Provider) string { return cmp.Or(p.Default, cmp.Or(p.Models...)) }

// withPrice gives the default model a price, in the place that outranks the others.
func withPrice(p config.Provider, price *config.Price) config.Provider {
	model := defaultModel(p)
	p.ModelOverrides, p.Prices = maps.Clone(p.ModelOverrides), maps.Clone(p.Prices)
	override := p.ModelOverrides[model]
	switch _, listed := p.Prices[model]; {
	case override.Price != nil:
		override.Price = price
		p.ModelOverrides[model] = override
	case listed && price != nil:
		p.Prices[model] = *price
	default:
		p.Price = price
	}
	if price == nil {
		p.Price = nil
		delete(p.Prices, model)
	}
	return p
}

// pricedApart lists the models that would not get a price which withPrice gives.
func pricedApart(p config.Provider) (models []string) {
	given := new(config.Price)
	changed := withPrice(p, given)
	for _, model := range p.Models {
		if model != defaultModel(p) && changed.StatedPrice(model) != given {
			models = append(models, model)
		}
	}
	return models
}
