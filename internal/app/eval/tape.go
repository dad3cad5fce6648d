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
	price func(model string) *batching.Price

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
	if price := m.price(call.Model); price != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.cost[call.Lens] += price.Cost(response.InputTokens, min(response.CachedInputTokens, response.InputTokens), response.OutputTokens)
	}
	return response, err
}
