package app

import (
	"cmp"
	"fmt"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/app/config"
	"github.com/lensgate/lensgate/internal/model"
	"github.com/lensgate/lensgate/internal/model/catalogue"
	"github.com/lensgate/lensgate/pipeline"
)

// usualWritePremium is what OpenAI and Anthropic charge for a write to the cache, over plain input.
const usualWritePremium = 1.25

// catalogueName returns the name by which the catalogue is asked about a model. The
// server's name comes first, unless the catalogue knows only the other, as with an Azure deployment.
func (e *Engine) catalogueName(name string) string {
	id := cmp.Or(e.Config.Models[name].ID, name)
	_, knownByID := catalogue.Lookup(id, "")
	_, knownByName := catalogue.Lookup(name, "")
	if knownByName && !knownByID {
		return name
	}
	return id
}

// describe lays config's figures over the catalogue's. isMain is false for the model
// of a single lens and for the fallback.
func (e *Engine) describe(name, effort string, routes *router, isMain bool) ModelChoice {
	info, known := catalogue.Lookup(e.catalogueName(name), effort)
	info.Name = name
	route := routes.route(name)
	api := route.API
	if id := e.Config.Models[name].ID; id != "" || api == model.Command {
		info.Variant = fmt.Sprintf("%q %q %q", id, route.CommandLine, route.CommandArgs)
	}
	if api == model.Command {
		// Whatever model it runs, we know neither its bill nor its cache.
		info.Price, info.CacheWritePrice, info.LeastCachedTokens = nil, 0, 0
	}
	figures, warnings := e.sectionFigures(name, known, isMain)
	figures = overlay(figures, e.Config.Models[name].Figures)

	info.Window = cmp.Or(figures.Window, info.Window)
	if figures.TokenMargin != nil {
		info.TokenMargin = *figures.TokenMargin
	}
	info.AnswerTokens = min(info.AnswerTokens, info.Window/4)
	info.LeastAnswerTokens = min(info.LeastAnswerTokens, info.Window/4)
	if figures.AnswerTokens > 0 {
		info.AnswerTokens = figures.AnswerTokens
		info.LeastAnswerTokens = 0 // the user's figure is exact
	}
	info.LikelyAnswerTokens = min(info.LikelyAnswerTokens, info.AnswerTokens)
	isPriced := info.Price != nil
	applyPrices(&info, figures.Prices)
	marksItsCache := api != model.Command && catalogue.Describe(e.catalogueName(name)).Caching != catalogue.CacheUnmarked
	if !isPriced && info.Price != nil && figures.CacheWritePrice == nil && marksItsCache {
		info.CacheWritePrice = usualWritePremium * info.Price.Input
	}
	return ModelChoice{Info: info, Known: known || figures.Window > 0, Warnings: warnings, Section: "model"}
}

// sectionFigures returns those figures of the model section that hold for a model.
// A cheap model's price must not be used to cap an expensive one.
func (e *Engine) sectionFigures(name string, known, isMain bool) (config.Figures, []string) {
	c := e.Config.Model
	entry, hasEntry := e.Config.Models[name]
	// Figures that were given with no name are for the section's own server or command.
	isElsewhere := entry.API != "" || entry.BaseURL != "" || entry.HasCommand()
	ownerName := cmp.Or(c.FiguresOf, c.Name)
	isOwner := name == ownerName || (isMain && ownerName == "")
	if name == c.FiguresOf || (isOwner && !isElsewhere) {
		return c.Figures, nil
	}
	owner := cmp.Or(ownerName, "the main model")
	describesOwner := c.Window > 0 || c.InputPrice != nil || c.OutputPrice != nil
	switch {
	case !describesOwner && isMain:
		return c.Figures, nil
	case !describesOwner:
		return config.Figures{AnswerTokens: c.AnswerTokens}, nil
	case hasEntry || (known && !isMain):
		return config.Figures{}, nil
	case known:
		const warning = "the window and prices in config are for %s, so the built-in ones are used for %s"
		return config.Figures{}, []string{fmt.Sprintf(warning, owner, name)}
	case isMain: // a flag or a variable has given the model another name, such as a deployment's
		const warning = "the window and prices in config are for %s, and are used for %s too, whose own are not known"
		return c.Figures, []string{fmt.Sprintf(warning, owner, name)}
	}
	const warning = "the window and prices in config are for %s, and those of %s are not known; state them under models.%[2]s"
	return config.Figures{AnswerTokens: c.AnswerTokens}, []string{fmt.Sprintf(warning, owner, name)}
}

func overlay(under, over config.Figures) config.Figures {
	return config.Figures{
		Window:       cmp.Or(over.Window, under.Window),
		AnswerTokens: cmp.Or(over.AnswerTokens, under.AnswerTokens),
		Prices: config.Prices{
			InputPrice:       cmp.Or(over.InputPrice, under.InputPrice),
			CachedInputPrice: cmp.Or(over.CachedInputPrice, under.CachedInputPrice),
			CacheWritePrice:  cmp.Or(over.CacheWritePrice, under.CacheWritePrice),
			OutputPrice:      cmp.Or(over.OutputPrice, under.OutputPrice),
			TokenMargin:      cmp.Or(over.TokenMargin, under.TokenMargin),
		},
	}
}

// applyPrices leaves a price unknown unless both its input and its output are known.
func applyPrices(info *pipeline.ModelInfo, own config.Prices) {
	if info.Price == nil && (own.InputPrice == nil || own.OutputPrice == nil) {
		return
	}
	price := *cmp.Or(info.Price, &batching.Price{})
	if own.InputPrice != nil {
		if price.Input > 0 {
			info.CacheWritePrice *= *own.InputPrice / price.Input
		}
		price.Input = *own.InputPrice
		price.CachedInput = *own.InputPrice
	}
	price.CachedInput = min(*cmp.Or(own.CachedInputPrice, &price.CachedInput), price.Input)
	price.Output = *cmp.Or(own.OutputPrice, &price.Output)
	info.CacheWritePrice = *cmp.Or(own.CacheWritePrice, &info.CacheWritePrice)
	info.Price = &price
}
