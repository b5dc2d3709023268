//go:build long

package hosts

import (
	"bufio"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"

	"deskhand/internal/testdesk"
)

const token = "a-token-for-this-test"

// serve starts a server for as long as the test lasts, and returns what it prints after label.
func (u *user) serve(cmd *exec.Cmd, label string) string {
	u.Helper()
	out, in, err := os.Pipe()
	u.check(err)
	cmd.Stdout, cmd.Stderr = in, in
	u.check(cmd.Start())
	u.check(in.Close())
	u.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt) // It may have ended.
		_ = cmd.Wait()
		_ = out.Close()
	})
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if _, rest, ok := strings.Cut(lines.Text(), label); ok {
			go func() { _, _ = io.Copy(io.Discard, out) }()
			return rest
		}
		u.Log(lines.Text())
	}
	u.Fatalf("%q ended", cmd.Args)
	return ""
}

func (u *user) serveHTTP() string {
	u.setenv("DESKHAND_HTTP_TOKEN=" + token)
	return u.serve(u.hand.Command("mcp", "--http", "0"), "url: ")
}

func TestTheOfficialTypeScriptClientsOperateAnApp(t *testing.T) {
	u := newUser(t)
	script := u.module("client.js")
	probe := u.desk.Probe(testdesk.GTK3, testdesk.ProbeOptions{Title: "Official"})
	presses := 0
	for _, server := range []string{testdesk.Binary(t), u.serveHTTP()} {
		for _, library := range []string{"sdk", "client"} {
			u.run("node", script, library, server)
			presses++
			probe.AwaitState("the press counts", func(s testdesk.State) bool { return s.Presses == presses })
		}
	}
}

// The other scenarios are about resources, prompts, logging and completion, or call
// tools that only the suite's own sample server has.
func TestTheConformanceSuitesScenariosForAToolServerPass(t *testing.T) {
	u := newUser(t)
	server, err := url.Parse(u.serveHTTP())
	u.check(err)
	// The suite cannot send a token. Everything else passes as it is, Host included.
	front := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.Out.URL.Scheme, r.Out.URL.Host = server.Scheme, server.Host
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}})
	defer front.Close()
	for _, scenario := range []string{
		"server-initialize", "ping", "tools-list", "tools-call-error", "server-sse-multiple-streams", "dns-rebinding-protection",
	} {
		out := u.run(cache("node_modules/.bin/conformance"), "server", "--url", front.URL+server.Path, "--scenario", scenario)
		if number(out, `Passed: (\d+)/`) == 0 || !strings.Contains(out, " 0 failed, 0 warnings") {
			t.Errorf("%s:\n%s", scenario, out)
		}
	}
}
