package eval

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/lensgate/lensgate/batching"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/pipeline"
)

// A Recorder records calls, or replays them. The zero Recorder does neither.
type Recorder struct {
	Dir    string
	Replay bool
}

type recording struct {
	Version  int               `json:"version"`
	Call     pipeline.Call     `json:"call"`
	Response pipeline.Response `json:"response"`
}

const recordingVersion = 1

// A meter wraps the model of a review. It records or replays the calls, and adds up what each lens costs.
type meter struct {
	Recorder
	model pipeline.Model
	info  func(model string) pipeline.ModelInfo

	mu   sync.Mutex
	cost map[string]float64 // by lens
}

func (m *meter) Complete(ctx context.Context, call pipeline.Call) (pipeline.Response, error) {
	request, _ := json.Marshal(call) // Plain values always encode.
	key := fmt.Sprintf("%.16x.json", sha256.Sum256(request))
	if m.Replay {
		response, err := m.load(ctx, key)
		if err == nil {
			m.addCost(call, response, true)
		}
		return response, err
	}
	response, err := m.model.Complete(ctx, call)
	if err == nil && m.Dir != "" {
		if err := m.save(ctx, key, recording{recordingVersion, call, response}); err != nil {
			return response, err
		}
	}
	m.addCost(call, response, err == nil)
	return response, err
}

func (m *meter) load(ctx context.Context, key string) (pipeline.Response, error) {
	var r recording
	data, err := store.Disk(m.Dir).Get(ctx, key)
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil || r.Version != recordingVersion {
		const message = "this call is not in the recording: a prompt, a case or the model has changed; record again"
		return pipeline.Response{}, &pipeline.CallError{Message: message, Free: true}
	}
	return r.Response, nil
}

func (m *meter) save(ctx context.Context, key string, r recording) error {
	data, _ := json.Marshal(r) // Plain values always encode.
	if err := store.Disk(m.Dir).Put(ctx, key, data); err != nil {
		return &pipeline.CallError{Message: "record the call: " + err.Error(), Fatal: true}
	}
	return nil
}

// addCost charges a call to its lens. A call that failed costs only what the server reported.
func (m *meter) addCost(call pipeline.Call, response pipeline.Response, succeeded bool) {
	if succeeded && response.InputTokens == 0 {
		response = withOwnCounts(call, response)
	}
	cost := callCost(m.info(call.Model), response)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.cost[call.Lens] += cost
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
