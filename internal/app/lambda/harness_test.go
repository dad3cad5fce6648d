//go:build linux

package lambda

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/secretsmanager"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"

	"github.com/lensgate/lensgate/internal/state/cloud"
	"github.com/lensgate/lensgate/internal/state/journal"
	"github.com/lensgate/lensgate/internal/state/store"
	assert "github.com/lensgate/lensgate/internal/testkit/asserttest"
	"github.com/lensgate/lensgate/internal/testkit/githubtest"
	"github.com/lensgate/lensgate/internal/testkit/gittest"
	"github.com/lensgate/lensgate/internal/testkit/modeltest"
	"github.com/lensgate/lensgate/internal/testkit/toolstest"
)

type object = githubtest.Object

const (
	apiKey, hookSecret = "sk-test-0123456789-never-print-me", "hook-secret-never-print-me"
	bug                = "x // BUG correctness high: Broken\n"
	shop               = githubtest.Repository
)

var (
	binDir    string
	bootstrap = sync.OnceValues(func() (string, error) { return toolstest.Build(binDir, "lambda", "bootstrap") })
)

func TestMain(m *testing.M) {
	binDir, _ = os.MkdirTemp("", "lensgate-lambda")
	defer func() { _ = os.RemoveAll(binDir) }()
	m.Run()
}

// fleet is a deployment: MinIO, moto, a GitHub stand-in and a scripted model.
type fleet struct {
	*githubtest.Server
	t       testing.TB
	env     []string
	model   *modeltest.Server
	store   store.Store
	aws     aws.Config
	sqs     *sqs.Client
	queue   *string
	turn    sync.Mutex // moto's queue has no lock: of two deletions at once, one can be lost
	authors map[string]*gittest.Repo
}

func byMarks(c *modeltest.Call) { c.Reply(modeltest.ByMarks(c.Lens, c.Prompt)) }

func newFleet(t testing.TB, script func(*modeltest.Call)) *fleet {
	f := &fleet{Server: githubtest.Start(t), t: t, model: modeltest.Start(script), authors: map[string]*gittest.Repo{}}
	t.Cleanup(f.model.Close)
	f.env = append(toolstest.S3(t), toolstest.Moto(t)...)
	var err error
	f.aws, err = cloud.Config(t.Context(), "SQS", toolstest.Getenv(f.env))
	f.must(err)
	f.sqs = sqs.NewFromConfig(f.aws)
	queue, err := f.sqs.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: aws.String("jobs"), Attributes: map[string]string{"VisibilityTimeout": "5400"}})
	f.must(err)
	f.queue = queue.QueueUrl
	f.store, err = store.Open(t.Context(), "s3://reviews/fleet", toolstest.Getenv(f.env))
	f.must(err)

	key, err := rsa.GenerateKey(rand.Reader, 2048)
	f.must(err)
	f.Edit(func() { f.AppKey = &key.PublicKey })
	secret, _ := json.Marshal(object{
		"OPENAI_API_KEY": apiKey, "GITHUB_WEBHOOK_SECRET": hookSecret, "GITHUB_APP_ID": 12345678,
		"GITHUB_APP_PRIVATE_KEY": string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})),
	})
	_, err = secretsmanager.NewFromConfig(f.aws).CreateSecret(t.Context(), &secretsmanager.CreateSecretInput{Name: aws.String("lensgate"), SecretString: aws.String(string(secret))})
	f.must(err)
	f.env = append(f.env, "LENSGATE_SECRET=lensgate", "LENSGATE_STORE=s3://reviews/fleet", "LENSGATE_QUEUE_URL="+*f.queue, "LENSGATE_REPOSITORIES=example/*",
		"GITHUB_API_URL="+f.URL+"/api/v3", "OPENAI_BASE_URL="+f.model.URL+"/v1", "LENSGATE_MODEL=gpt-4.1")
	return f
}

func (f *fleet) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// repository makes one with a config on main.
func (f *fleet) repository(name, config string) {
	author := gittest.New(f.t)
	author.Git("remote", "add", "origin", f.Create(name))
	author.Commit(".lensgate.yml", config)
	author.Git("push", "--quiet", "origin", "main")
	f.authors[name] = author
}

// propose makes files the whole of a pull request, and returns its webhook's payload.
func (f *fleet) propose(repository string, number int, files ...string) []byte {
	author := f.authors[repository]
	author.Git("checkout", "--quiet", "--detach", "main")
	head := author.Commit(files...)
	author.Git("push", "--quiet", "--force", "origin", fmt.Sprintf("HEAD:refs/pull/%d/head", number))
	repo := object{"full_name": repository}
	pull := f.SetPull(number, object{"head": object{"sha": head, "repo": repo}, "base": object{"repo": repo}})
	return f.payload("pull_request", object{"action": "opened", "pull_request": pull, "repository": repo})
}

func (f *fleet) payload(event string, fields object) []byte {
	data, _ := json.Marshal(f.Payload(event, fields))
	return data
}

func (f *fleet) state(repository string, number int) *journal.State {
	f.t.Helper()
	state, err := journal.Open(f.store, repository, journal.PullRequest(number)).Load(f.t.Context())
	f.must(err)
	return state
}

// A function is the built bootstrap under AWS's runtime interface emulator, with
// nothing on its PATH.
type function struct {
	*fleet
	url, temp, log string
	emulator       *exec.Cmd
	retrying       atomic.Bool // its message has been received before
}

func (f *fleet) function(env ...string) *function {
	binary, err := bootstrap()
	f.must(err)
	address := toolstest.FreeAddress(f.t)
	fn := &function{fleet: f, url: "http://" + address + "/2015-03-31/functions/function/invocations", temp: f.t.TempDir(), log: filepath.Join(f.t.TempDir(), "log")}
	log, err := os.Create(fn.log)
	f.must(err)
	fn.emulator = exec.Command(toolstest.Path(f.t, "bin/aws-lambda-rie"), "--log-level", "error",
		"--runtime-interface-emulator-address", address, "--runtime-api-address", toolstest.FreeAddress(f.t), binary)
	fn.emulator.Dir, fn.emulator.Stdout = binDir, log
	fn.emulator.Env = slices.Concat(f.env, []string{"PATH=/nowhere", "HOME=" + f.t.TempDir(), "TMPDIR=" + fn.temp, "AWS_LAMBDA_FUNCTION_TIMEOUT=900"}, env)
	toolstest.Serve(f.t, fn.emulator, "http://"+address)
	f.t.Cleanup(func() {
		fn.kill()
		_ = log.Close()
		assert.Lacks(f.t, fn.logged(), apiKey, hookSecret, githubtest.Token, githubtest.UserToken, "PRIVATE KEY", "BUG", "Broken")
		assert.Lacks(f.t, fn.logged(), toolstest.RaceReport)
	})
	return fn
}

func (fn *function) logged() string {
	data, _ := os.ReadFile(fn.log)
	return string(data)
}

// pids lists the emulator's children, which is the function's process if it has one.
func (fn *function) pids() (pids []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", fn.emulator.Process.Pid))
	for _, list := range lists {
		data, _ := os.ReadFile(list)
		for field := range strings.FieldsSeq(string(data)) {
			pid, _ := strconv.Atoi(field)
			pids = append(pids, pid)
		}
	}
	return pids
}

func (fn *function) kill() (killed bool) {
	for _, pid := range fn.pids() {
		killed = syscall.Kill(pid, syscall.SIGKILL) == nil
	}
	return killed
}

// invoke returns the function's error as an error.
func (fn *function) invoke(event, into any) error {
	body, _ := json.Marshal(event)
	response, err := http.Post(fn.url, "application/json", bytes.NewReader(body))
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	data, _ := io.ReadAll(response.Body)
	var failure struct{ ErrorMessage string }
	if json.Unmarshal(data, &failure) != nil || response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", response.Status, data)
	}
	if failure.ErrorMessage != "" {
		return errors.New(failure.ErrorMessage)
	}
	return json.Unmarshal(data, into)
}

func (fn *function) ask(event object) (a answer) {
	fn.t.Helper()
	fn.must(fn.invoke(event, &a))
	return a
}

func signature(body []byte) string {
	mac := hmac.New(sha256.New, []byte(hookSecret))
	mac.Write(body)
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

func webhook(event string, body []byte) object {
	return object{"requestContext": object{}, "body": string(body), "headers": object{"x-github-event": event, "x-hub-signature-256": signature(body)}}
}

// deliver posts a webhook to the function's URL, and returns the status.
func (fn *function) deliver(event string, body []byte, fields object) int {
	fn.t.Helper()
	request := webhook(event, body)
	for name, value := range fields {
		request[name] = value
	}
	var response struct{ StatusCode int }
	fn.must(fn.invoke(request, &response))
	return response.StatusCode
}

// poll does once what Lambda's event source mapping does, except that a message
// which failed comes back at once. It reports whether there was one.
func (fn *function) poll() bool {
	ctx := fn.t.Context()
	fn.turn.Lock()
	out, err := fn.sqs.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: fn.queue, MessageSystemAttributeNames: []types.MessageSystemAttributeName{"All"}})
	if fn.turn.Unlock(); err != nil {
		fn.t.Error(err)
	}
	if err != nil || len(out.Messages) == 0 {
		return false
	}
	m := out.Messages[0]
	received, _ := strconv.Atoi(m.Attributes["ApproximateReceiveCount"])
	fn.retrying.Store(received > 1)
	var response struct{ BatchItemFailures []any }
	err = fn.invoke(object{"Records": []object{{"messageId": m.MessageId, "receiptHandle": m.ReceiptHandle, "body": m.Body, "attributes": m.Attributes}}}, &response)
	fn.turn.Lock()
	defer fn.turn.Unlock()
	switch {
	case err == nil && len(response.BatchItemFailures) == 0:
		_, err = fn.sqs.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: fn.queue, ReceiptHandle: m.ReceiptHandle})
	case received < 5:
		_, err = fn.sqs.ChangeMessageVisibility(ctx, &sqs.ChangeMessageVisibilityInput{QueueUrl: fn.queue, ReceiptHandle: m.ReceiptHandle})
	default:
		err = fmt.Errorf("a dead letter: %s (%w)", *m.Body, err)
	}
	if err != nil {
		fn.t.Error(err)
	}
	return true
}

func (fn *function) drain() (messages int) {
	for fn.poll() {
		messages++
	}
	return messages
}

// checked expects the newest check to have ended so.
func (f *fleet) checked(conclusion string, words ...string) {
	f.t.Helper()
	check := f.LastCheck()
	output, _ := check["output"].(object)
	assert.Equal(f.t, "the check", fmt.Sprint(check["conclusion"]), conclusion)
	assert.Contains(f.t, fmt.Sprint(output["summary"]), words...)
}
