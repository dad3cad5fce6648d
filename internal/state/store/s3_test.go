package store

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sourcegraph/conc/iter"

	"github.com/lensgate/lensgate/internal/testkit/toolstest"
)

func TestS3(t *testing.T) {
	env, n := toolstest.S3(t), 0
	at := func(t *testing.T, where string, env []string) Store {
		s, err := Open(t.Context(), where, toolstest.Getenv(env))
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	open := func(t *testing.T) Store {
		n++
		return at(t, fmt.Sprintf("s3://reviews/team/%d/", n), env)
	}
	conform(t, open)

	t.Run("a list longer than a page", func(t *testing.T) {
		s := open(t)
		iter.Iterator[int]{MaxGoroutines: 8}.ForEachIdx(make([]int, 1010), func(i int, _ *int) {
			if err := s.Put(t.Context(), fmt.Sprint("k/", i), nil); err != nil {
				t.Error(err)
			}
		})
		if keys, err := s.List(t.Context(), "k/"); len(keys) != 1010 || err != nil {
			t.Errorf("%d keys, %v", len(keys), err)
		}
	})
	t.Run("a missing bucket is not an empty store", func(t *testing.T) {
		if _, err := at(t, "s3://misspelt", env).Get(t.Context(), "k"); err == nil || errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%v", err)
		}
	})
	t.Run("a retried create is not taken for a rival", func(t *testing.T) {
		target, _ := url.Parse(toolstest.Getenv(env)("AWS_ENDPOINT_URL_S3"))
		proxy := httputil.NewSingleHostReverseProxy(target)
		var lost atomic.Bool
		proxy.ModifyResponse = func(r *http.Response) error {
			if !lost.Swap(true) {
				r.StatusCode = http.StatusBadGateway
			}
			return nil
		}
		server := httptest.NewServer(proxy)
		defer server.Close()
		if err := at(t, "s3://reviews/lossy", append(env, "AWS_ENDPOINT_URL_S3="+server.URL)).Create(t.Context(), "k", []byte("v")); err != nil {
			t.Error(err)
		}
	})
}

func TestBulkReadsOfS3KeepTheirConnections(t *testing.T) {
	var arrived sync.WaitGroup
	var connections atomic.Int32
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		arrived.Done()
		arrived.Wait() // so that each read of a round needs a connection of its own
		_, _ = w.Write([]byte("record"))
	}))
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	defer server.Close()
	s, err := Open(t.Context(), "s3://reviews", toolstest.Getenv(append(toolstest.AWS(), "AWS_ENDPOINT_URL_S3="+server.URL)))
	if err != nil {
		t.Fatal(err)
	}
	for range 3 {
		arrived.Add(ReadsAtOnce)
		iter.Iterator[int]{MaxGoroutines: ReadsAtOnce}.ForEach(make([]int, ReadsAtOnce), func(*int) {
			if _, err := s.Get(t.Context(), "k"); err != nil {
				t.Error(err)
			}
		})
	}
	// A read can start just before another has given its connection back.
	if made := connections.Load(); made > ReadsAtOnce*3/2 {
		t.Errorf("three rounds of %d reads made %d connections", ReadsAtOnce, made)
	}
}
