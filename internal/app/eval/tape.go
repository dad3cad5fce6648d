package eval

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/pipeline"
)

// A Tape records calls, or replays them. The zero Tape does neither.
type Tape struct {
	Dir    string
	Replay bool
}

type recording struct {
	Version  int               `json:"version"`
	Call     pipeline.Call     `json:"call"`
	Response pipeline.Response `json:"response"`
}

const recordingVersion = 1

// meter stands between a review and its model. It plays the tape, and adds up what each lens costs.
type meter struct {
	Tape
	model pipeline.Model
	info  func(model string) pipeline.ModelInfo

	mu   sync.Mutex
	cost map[string]float64
}

func (m *meter) Complete(ctx context.Context, call pipeline.Call) (response pipeline.Response, err error) {
	request, _ := json.Marshal(call)
	key := fmt.Sprintf("%.16x.json", sha256.Sum256(request))
	if m.Replay {
		var r recording
		data, err := store.Disk(m.Dir).Get(ctx, key)
		if errors.Join(err, json.Unmarshal(data, &r)) != nil || r.Version != recordingVersion {
			return response, &pipeline.CallError{Message: "this call is not in the recording: a prompt, a case or the model has changed; record again", Free: true}
		}
		response = r.Response
	} else if response, err = m.model.Complete(ctx, call); err == nil && m.Dir != "" {
		data, _ := json.Marshal(recording{recordingVersion, call, response})
		if err := store.Disk(m.Dir).Put(ctx, key, data); err != nil {
			return response, &pipeline.CallError{Message: "record the call: " + err.Error(), Fatal: true}
		}
	}
	counted := response
	if err == nil && response.InputTokens == 0 {
		counted = withOwnCounts(call, response)
	}
	cost := callCost(m.info(call.Model), counted)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cost[call.Lens] += cost
	return response, err
}

// withOwnCounts counts the tokens of a call that no server has counted. None are taken to be cached.
func withOwnCounts(call pipeline.Call, response pipeline.Response) pipeline.Response {
	response.InputTokens = batching.Tokens(call.Schema)
	for _, m := range call.Messages {
		response.InputTokens += batching.Tokens(m.Content)
	}
	response.OutputTokens = max(response.OutputTokens, batching.Tokens(response.Text))
	return response
}

// callCost is 0 if the model's price is not known.
func callCost(model pipeline.ModelInfo, r pipeline.Response) float64 {
	if model.Price == nil {
		return 0
	}
	cost := model.Price.Cost(r.InputTokens, min(r.CachedInputTokens, r.InputTokens), r.OutputTokens)
	writePremium := max(model.CacheWritePrice-model.Price.Input, 0)
	return cost + float64(r.CacheWriteTokens)*writePremium/1e6
}
