// Package toolstest finds the tools that scripts/with-test-tools installs, and
// starts its servers, on loopback, for the length of a test.
package toolstest

import (
	"context"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"
)

// Path returns a tool's file. Without it the test is skipped or, in CI, fails.
func Path(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("LENSGATE_TEST_TOOLS")
	_, err := os.Stat(filepath.Join(dir, name))
	if dir == "" || err != nil {
		skipOrFail(t, name+"; run: scripts/with-test-tools go test ./...")
	}
	return filepath.Join(dir, name)
}

// Browser returns Chromium's program, or else skips or fails as Path does.
func Browser(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		path, err := exec.LookPath(name)
		if err == nil {
			return path
		}
	}
	skipOrFail(t, "chromium; install it, on Debian with: apt-get install chromium")
	return ""
}

func skipOrFail(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("LENSGATE_REQUIRE_SERVERS") != "" {
		t.Fatal("MISSING " + what)
	}
	t.Skip("MISSING " + what)
}

// FreeAddress returns a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}

// Serve starts a server, waits until url answers without a server error, and ends
// it with the test.
func Serve(t testing.TB, cmd *exec.Cmd, url string) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	deadline := time.Now().Add(2 * time.Minute)
	for time.Now().Before(deadline) {
		response, err := http.Get(url)
		if err == nil {
			_ = response.Body.Close()
			if response.StatusCode < http.StatusInternalServerError {
				return
			}
		}
		time.Sleep(20 * time.Millisecond)
	}
	t.Fatalf("%s did not start", cmd.Path)
}

// AWS is an environment with test credentials that can reach no real service.
func AWS() []string {
	return []string{
		"AWS_ACCESS_KEY_ID=test-access", "AWS_SECRET_ACCESS_KEY=test-secret",
		"AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true",
	}
}

// Getenv looks variables up in env. The last setting wins.
func Getenv(env []string) func(string) string {
	return func(name string) (value string) {
		for _, pair := range env {
			if v, ok := strings.CutPrefix(pair, name+"="); ok {
				value = v
			}
		}
		return value
	}
}

// S3 starts MinIO with a bucket named "reviews", and returns the environment for it.
func S3(t testing.TB) []string {
	t.Helper()
	minio, address, data := Path(t, "bin/minio"), FreeAddress(t), t.TempDir()
	if err := os.Mkdir(filepath.Join(data, "reviews"), 0o777); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(minio, "server", "--quiet", "--address", address, "--console-address", FreeAddress(t), data)
	cmd.Env = []string{
		"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH"),
		"MINIO_ROOT_USER=test-access", "MINIO_ROOT_PASSWORD=test-secret", "MINIO_UPDATE=off", "MINIO_BROWSER=off",
	}
	Serve(t, cmd, "http://"+address+"/minio/health/cluster")
	return append(AWS(), "AWS_ENDPOINT_URL_S3=http://"+address)
}

// Moto starts a server for SQS, Secrets Manager and SSM, and returns the environment for it.
func Moto(t testing.TB) []string {
	t.Helper()
	moto, address := Path(t, "python/bin/moto_server"), FreeAddress(t)
	host, port, _ := net.SplitHostPort(address)
	cmd := exec.Command(moto, "--host", host, "--port", port)
	cmd.Env = append(AWS(), "HOME="+t.TempDir())
	Serve(t, cmd, "http://"+address+"/moto-api/")
	return append(AWS(), "AWS_ENDPOINT_URL=http://"+address)
}

// RaceReport is what a program made by [Build] prints first when it meets a data race.
const RaceReport = "WARNING: DATA RACE"

// Build compiles one of this module's commands into dir, under a name. It has the race
// detector if the test does, so the test should look for [RaceReport] in what it prints.
func Build(dir, command, name string) (string, error) {
	path := filepath.Join(dir, name)
	race := "-race=false"
	info, ok := debug.ReadBuildInfo()
	if ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		race = "-race"
	}
	pkg := "github.com/lensgate/lensgate/cmd/" + command
	// Without debugging information it links much sooner, and its stack traces are the same.
	cmd := exec.CommandContext(context.Background(), "go", "build", race, "-ldflags=-s", "-o", path, pkg)
	cmd.Stderr = os.Stderr
	return path, cmd.Run()
}
