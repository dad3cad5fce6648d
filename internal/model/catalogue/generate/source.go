package main

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
)

const priceList = "litellm/model_prices_and_context_window_backup.json"

// A listing is one entry of LiteLLM's price list.
type listing map[string]any

var (
	wheelName       = regexp.MustCompile(`^litellm-([^-]+)-.*\.whl$`)
	longPromptPrice = regexp.MustCompile(`^input_cost_per_token_above_(\d+)k_tokens$`)
)

func readWheel(path string) (list map[string]listing, version string, err error) {
	name := wheelName.FindStringSubmatch(filepath.Base(path))
	if name == nil {
		return nil, "", fmt.Errorf("%s is not named like a wheel of LiteLLM", path)
	}
	wheel, err := zip.OpenReader(path)
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = wheel.Close() }()
	data, err := fs.ReadFile(wheel, priceList)
	if err != nil {
		return nil, "", err
	}
	if err := json.Unmarshal(data, &list); err != nil {
		return nil, "", fmt.Errorf("reading %s: %w", priceList, err)
	}
	return list, name[1], nil
}

func (l listing) text(key string) string {
	value, _ := l[key].(string)
	return value
}

func (l listing) count(key string) int {
	value, _ := l[key].(float64)
	return int(value)
}

// price converts a price per token to one per million tokens, and rounds away the floating-point error.
func (l listing) price(key string) float64 {
	value, _ := l[key].(float64)
	return math.Round(value*1e12) / 1e6
}

func (l listing) answersInText() bool {
	return l.text("mode") == "chat" || l.text("mode") == "responses"
}

// window returns the context window, cut short where a higher price for long prompts begins, so that
// one price holds for every call.
func (l listing) window() int {
	window := l.count("max_input_tokens")
	for key := range l {
		if match := longPromptPrice.FindStringSubmatch(key); match != nil {
			thousands, _ := strconv.Atoi(match[1])
			window = min(window, thousands*1000)
		}
	}
	return window
}
