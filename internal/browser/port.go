package browser

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/coder/websocket"
)

// flagValue returns the value of a flag in a command line whose arguments are joined by spaces.
func flagValue(commandLine, flag string) string {
	_, rest, _ := strings.Cut(commandLine, " "+flag+"=")
	value, _, _ := strings.Cut(rest, " --")
	return value
}

// debuggingPort returns the loopback port that the person started a browser with, or "".
func debuggingPort(commandLine string) string {
	port, _, _ := strings.Cut(flagValue(commandLine, "--remote-debugging-port"), " ")
	// Port 0 is one that the browser chose and wrote into its profile, whose path may have spaces.
	for dir := flagValue(commandLine, "--user-data-dir"); port == "0" && dir != ""; dir = dir[:max(0, strings.LastIndexByte(dir, ' '))] {
		if active, err := os.ReadFile(filepath.Join(dir, "DevToolsActivePort")); err == nil {
			port, _, _ = strings.Cut(string(active), "\n")
		}
	}
	if port == "0" || strings.Trim(port, "0123456789") != "" {
		return ""
	}
	return port
}

type socket struct{ *websocket.Conn }

func openPort(ctx context.Context, port string) (transport, error) {
	// The zero transport uses no proxy, and no redirect is followed, so this stays on the machine.
	client := &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true},
		CheckRedirect: func(*http.Request, []*http.Request) error { return errors.New("a browser does not redirect") },
	}
	host := "127.0.0.1:" + port
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+host+"/json/version", nil)
	if err != nil {
		return nil, err
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	var version struct{ WebSocketDebuggerURL string }
	if err := json.NewDecoder(io.LimitReader(resp.Body, 1<<16)).Decode(&version); err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(version.WebSocketDebuggerURL)
	if err != nil {
		return nil, err
	}
	ws, _, err := websocket.Dial(ctx, "ws://"+host+"/"+strings.TrimPrefix(endpoint.Path, "/"), &websocket.DialOptions{HTTPClient: client}) //nolint:bodyclose // Dial owns the body.
	if err != nil {
		return nil, err
	}
	ws.SetReadLimit(maxMessage)
	return socket{ws}, nil
}

func (s socket) read() ([]byte, error) {
	_, message, err := s.Read(context.Background())
	return message, err
}

func (s socket) write(ctx context.Context, message []byte) error {
	return s.Write(ctx, websocket.MessageText, message)
}

func (s socket) Close() error { return s.CloseNow() }
