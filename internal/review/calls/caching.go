package calls

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/lensgate/lensgate/internal/review/digest"
)

// caching counts the calls that a provider's prefix cache should have served, and those that it did.
type caching struct {
	mu             sync.Mutex
	sent           map[string]bool // by model and prefix
	expected, hits map[string]int  // by model
}

func newCaching() *caching {
	return &caching{sent: map[string]bool{}, expected: map[string]int{}, hits: map[string]int{}}
}

// countFirstTurn records whether the cache should have served a conversation's first turn, and whether it did.
func (c *caching) countFirstTurn(model Model, call Call, tokens int, reply Response) {
	if call.SharedBytes == 0 || model.LeastCachedTokens == 0 || reply.InputTokens == 0 {
		return
	}
	system, prompt := call.Messages[0].Content, call.Messages[1].Content
	sharedTokens := min(tokens, reply.InputTokens) * (len(system) + call.SharedBytes) / (len(system) + len(prompt))
	if sharedTokens < model.LeastCachedTokens*5/4 { // the estimate is rough, and a false alarm is worse than none
		return
	}
	prefix := digest.Long(model.Name, prompt[:call.SharedBytes])

	c.mu.Lock()
	defer c.mu.Unlock()
	if c.sent[prefix] {
		c.expected[model.Name]++
	}
	c.sent[prefix] = true
	if reply.CachedInputTokens >= sharedTokens/2 {
		c.hits[model.Name]++
	}
}

func (c *caching) warnings() (warnings []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, model := range slices.Sorted(maps.Keys(c.expected)) {
		expected := c.expected[model]
		hits := c.hits[model]
		if hits*2 < expected {
			warnings = append(warnings, fmt.Sprintf(
				"the provider's cache served %d of the %d calls to %s that repeat another's prompt, "+
					"so the review cost more than it need have. "+
					"Calls that start together all miss it (execution, concurrency), "+
					"and some gateways and APIs do not cache (model.api)", hits, expected, model))
		}
	}
	return warnings
}
