package anthropic

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signer "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/eventstream"
	"github.com/tidwall/gjson"

	"github.com/lensgate/lensgate/internal/model/wire"
	"github.com/lensgate/lensgate/internal/state/cloud"
)

// Bedrock is the AWS account and region through which Claude is called.
type Bedrock struct {
	config aws.Config
	key    string
}

// NewBedrock reads the usual AWS settings. If a key is given, it is sent in place of a signature.
func NewBedrock(ctx context.Context, key string, getenv func(string) string) (*Bedrock, error) {
	config, err := cloud.Config(ctx, "BEDROCK_RUNTIME", getenv)
	if err != nil {
		return nil, err
	}
	return &Bedrock{config, key}, nil
}

// Address returns the endpoint that the settings name, or else the region's.
func (b *Bedrock) Address() string {
	return cmp.Or(aws.ToString(b.config.BaseEndpoint), "https://bedrock-runtime."+b.config.Region+".amazonaws.com")
}

// send returns the answer in the form that Anthropic's own API gives it.
func (b *Bedrock) send(ctx context.Context, x *wire.Exchange, model string, r request) (io.Reader, error) {
	r.Version = apiVersion
	post, body, err := newPost(ctx, x, "/model/"+url.PathEscape(model)+"/invoke-with-response-stream", r)
	if err != nil {
		return nil, err
	}
	if err := b.authorize(ctx, post, body); err != nil {
		return nil, err
	}
	response, err := x.Do(post) //nolint:bodyclose // the exchange closes it
	if err != nil {
		return nil, err
	}
	if strings.HasPrefix(strings.ToLower(response.Header.Get("Content-Type")), "application/vnd.amazon.eventstream") {
		return &eventReader{frames: response.Body}, nil
	}
	return response.Body, nil
}

func (b *Bedrock) authorize(ctx context.Context, post *http.Request, body []byte) error {
	if b.key != "" {
		post.Header.Set("Authorization", "Bearer "+b.key)
		return nil
	}
	if b.config.Credentials == nil {
		return errors.New("there are no AWS credentials")
	}
	credentials, err := b.config.Credentials.Retrieve(ctx)
	if err != nil {
		return err
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(body))
	return signer.NewSigner().SignHTTP(ctx, credentials, post, digest, "bedrock", b.config.Region, time.Now())
}

// An eventReader reads AWS's binary frames as server-sent events.
type eventReader struct {
	frames  io.Reader
	decoder eventstream.Decoder
	ready   bytes.Buffer
}

func (e *eventReader) Read(p []byte) (int, error) {
	for e.ready.Len() == 0 {
		frame, err := e.decoder.Decode(e.frames, nil)
		if err != nil {
			return 0, err
		}
		event, err := decodeFrame(frame)
		if err != nil {
			return 0, err
		}
		if event != nil {
			fmt.Fprintf(&e.ready, "data: %s\n\n", bytes.ReplaceAll(event, []byte("\n"), []byte(" ")))
		}
	}
	return e.ready.Read(p)
}

// decodeFrame returns the JSON of a frame's event, or nil for a frame that is no part of the answer.
func decodeFrame(frame eventstream.Message) ([]byte, error) {
	header := func(name string) string {
		if value := frame.Headers.Get(name); value != nil {
			return value.String()
		}
		return ""
	}
	switch header(":message-type") {
	case "event":
		if header(":event-type") != "chunk" {
			return nil, nil
		}
		encoded := gjson.GetBytes(frame.Payload, "bytes")
		if encoded.Type != gjson.String {
			return nil, errors.New("a chunk of Bedrock's stream has no content")
		}
		return base64.StdEncoding.DecodeString(encoded.Str)
	case "exception", "error":
		code := cmp.Or(header(":exception-type"), header(":error-code"), "unknown error")
		messages := gjson.GetManyBytes(frame.Payload, "message", "Message")
		text := cmp.Or(messages[0].Str, messages[1].Str, header(":error-message"), code)
		return json.Marshal(map[string]any{"type": "error", "error": map[string]string{"type": code, "message": text}})
	}
	return nil, errors.New("a frame of Bedrock's stream is of no known type")
}
