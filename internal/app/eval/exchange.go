package eval

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/lensgate/lensgate/internal/review/typed"
	"github.com/lensgate/lensgate/internal/state/store"
	"github.com/lensgate/lensgate/pipeline"
	"github.com/lensgate/lensgate/report"
)

const promptSuffix, answerSuffix = ".prompt.txt", ".answer.txt"

// An exchange is the model of one case when calls are answered in files. It fails a call that
// has no answer yet, so that the review goes on and shows its other calls. That review's report is then discarded.
type exchange struct {
	dir    store.Disk
	effort string // The answer depends on the reasoning effort, which a call does not carry.

	mu      sync.Mutex
	pending []pipeline.Call
	err     error // the first file that could not be read or written
}

// errPending is neither retried nor charged for.
var errPending = &pipeline.CallError{Message: "the call waits for an answer", Free: true}

func (x *exchange) Complete(ctx context.Context, call pipeline.Call) (pipeline.Response, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.err != nil || slices.ContainsFunc(x.pending, func(p pipeline.Call) bool { return dependsOn(call, p) }) {
		return pipeline.Response{}, errPending
	}
	key := x.key(call)
	data, err := readFile(x.dir.Locate(key + answerSuffix))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		x.err = err
		return pipeline.Response{}, errPending
	}
	answer := strings.TrimSpace(typed.Text(data))
	if answer != "" {
		return withOwnCounts(call, pipeline.Response{Text: answer}), nil
	}
	x.pending = append(x.pending, call)
	x.err = x.dir.Put(ctx, key+promptSuffix, x.promptFile(call))
	return pipeline.Response{}, errPending
}

// waiting returns the prompt files that have no answer, in order.
func (x *exchange) waiting() []string {
	var files []string
	for _, call := range x.pending {
		files = append(files, x.dir.Locate(x.key(call)+promptSuffix))
	}
	slices.Sort(files)
	return files
}

// dependsOn reports whether a call might be different, or not be made at all, once the pending one has its
// answer. That is true of a call of a later stage, and of the same conversation with the fallback model.
func dependsOn(call, pending pipeline.Call) bool {
	if stage(call.Lens) != stage(pending.Lens) {
		return stage(call.Lens) > stage(pending.Lens)
	}
	// The first messages are compared by prefix. When a reply is too long to send back,
	// it is left out, and the next turn's text is appended to the first message.
	return call.Lens == pending.Lens && strings.HasPrefix(pending.Messages[1].Content, call.Messages[1].Content)
}

// stage orders the calls of a case by their id. It is -1 for the lenses, which come first.
func stage(id string) int {
	return slices.Index([]string{report.SynthesisLens, report.CheckLens, judgeLens}, id)
}

func isLaterStage(id string) bool { return stage(id) >= 0 }

var notForFileNames = regexp.MustCompile(`[^\w-]`)

// key names a call's files: CONVERSATION-LENS-TURN. From the second turn on, a digest of the whole
// conversation follows, so that after an answer is edited, the answers to later turns are no longer used.
func (x *exchange) key(call pipeline.Call) string {
	digest := func(parts ...any) [sha256.Size]byte {
		data, _ := json.Marshal(parts)
		return sha256.Sum256(data)
	}
	turn := len(call.Messages) / 2
	conversation := digest(call.Model+x.effort, call.Messages[:2], call.Schema)
	key := fmt.Sprintf("%.6x-%s-%d", conversation, notForFileNames.ReplaceAllString(call.Lens, "_"), turn)
	if turn > 1 {
		key += fmt.Sprintf("-%.4x", digest(call.Messages, call.Schema))
	}
	return key
}

func (x *exchange) promptFile(call pipeline.Call) []byte {
	var text []byte
	if x.effort != "" {
		text = fmt.Appendf(text, "===== REASONING EFFORT =====\n%s\n\n", x.effort)
	}
	for _, m := range call.Messages {
		text = fmt.Appendf(text, "===== %s =====\n%s\n\n", strings.ToUpper(m.Role), m.Content)
	}
	return fmt.Appendf(text, "===== JSON SCHEMA OF THE REPLY =====\n%s\n", call.Schema)
}
