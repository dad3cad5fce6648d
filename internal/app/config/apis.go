package config

import "slices"

// A Provider is a pair of variables that belong together: the key goes to that address only.
type Provider struct{ KeyEnv, AddressEnv string }

// apis has the values of model.api, each with its provider. The first is the default.
var apis = []struct {
	name     string
	provider Provider
}{
	{"chat", Provider{"OPENAI_API_KEY", "OPENAI_BASE_URL"}},
	{"responses", Provider{"OPENAI_API_KEY", "OPENAI_BASE_URL"}},
	{"anthropic", Provider{"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"}},
	{"bedrock", Provider{"AWS_BEARER_TOKEN_BEDROCK", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME"}},
	{"command", Provider{}},
}

// APIs lists the values of model.api.
func APIs() (names []string) {
	for _, api := range apis {
		names = append(names, api.name)
	}
	return names
}

// ProviderOf returns the variables of an API, or of the default API if name is "". An unknown API has none.
func ProviderOf(name string) Provider {
	for _, api := range apis {
		if name == "" || name == api.name {
			return api.provider
		}
	}
	return Provider{}
}

// providerKeyVariables names the variable of each provider's key, once.
func providerKeyVariables() (names []string) {
	for _, api := range apis {
		name := api.provider.KeyEnv
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
