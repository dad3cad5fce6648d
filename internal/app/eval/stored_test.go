package eval

import (
	"testing"

	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/pipeline"
)

// recordingV1 has the answer to recordedCall. It is never rewritten.
const recordingV1 = "testdata/recording-v1"

func recordedCall() pipeline.Call {
	return pipeline.Call{
		Lens: "correctness", Model: "gpt-4.1", Schema: `{"type": "object"}`, AnswerTokens: 100, SharedBytes: 4,
		Messages: []pipeline.Message{{Role: "user", Content: "Read this change."}},
	}
}

// A recording is found by a digest of the whole call, so a new field in a call could lose every one.
func TestAStoredRecordingReplaysWithNoModel(t *testing.T) {
	m := &meter{
		Recorder: Recorder{Dir: recordingV1, Replay: true},
		cost:     map[string]float64{},
		info:     func(string) pipeline.ModelInfo { return pipeline.ModelInfo{} },
	}
	response, err := m.Complete(t.Context(), recordedCall())
	assert.Equal(t, "error", err, nil)
	assert.Equal(t, "the answer", response, pipeline.Response{Text: `{"findings": []}`, InputTokens: 12, OutputTokens: 5})
}
