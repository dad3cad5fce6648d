package giteatest

import (
	"encoding/json"
	"net/http"
	"strings"
	"time"
)

// A Runner takes the jobs that the server's Actions hand out, with their real events and tokens.
// It runs nothing: that is for the test to do.
type Runner struct {
	repo        *Repo
	UUID, Token string
}

// A Task is one job.
type Task struct {
	ID       string
	Workflow []byte `json:"workflowPayload"`
	// Context is what a workflow knows as "github".
	Context Object
	Secrets map[string]string
}

// NewRunner registers a runner of the repository, for the label ubuntu-latest.
func (r *Repo) NewRunner() *Runner {
	r.t.Helper()
	var registration struct{ Token string }
	r.Do(Owner, "POST /actions/runners/registration-token", nil, &registration)
	runner := &Runner{repo: r}
	answer := struct{ Runner *Runner }{runner}
	runner.call("Register", Object{"name": "test", "token": registration.Token, "labels": []string{"ubuntu-latest"}}, &answer)
	return runner
}

// Next waits for a job.
func (r *Runner) Next() *Task {
	r.repo.t.Helper()
	var answer struct{ Task *Task }
	r.repo.Await("a job", func() bool {
		r.call("FetchTask", Object{}, &answer)
		return answer.Task != nil
	})
	return answer.Task
}

// End reports a job's result, which also ends its token.
func (r *Runner) End(task *Task, succeeded bool) {
	r.repo.t.Helper()
	state := Object{"id": task.ID, "result": "RESULT_FAILURE", "stoppedAt": time.Now().UTC().Format(time.RFC3339)}
	if succeeded {
		state["result"] = "RESULT_SUCCESS"
	}
	r.call("UpdateTask", Object{"state": state}, &Object{})
}

func (r *Runner) call(method string, body, into any) {
	t := r.repo.t
	t.Helper()
	request := r.repo.request(t, "POST /runner.v1.RunnerService/"+method, body)
	request.URL.Path = strings.Replace(request.URL.Path, "/api/v1/", "/api/actions/", 1)
	request.Header.Set("X-Runner-Uuid", r.UUID)
	request.Header.Set("X-Runner-Token", r.Token)
	status, answer := send(t, request)
	if status != http.StatusOK || json.Unmarshal(answer, into) != nil {
		t.Fatalf("%s: %d %s", method, status, answer)
	}
}
