package demo

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type args = map[string]any

// An agent does what a model would: it calls a tool, and takes the numbers for
// the next call from the reply. After a failure it does nothing more.
type agent struct {
	session *mcp.ClientSession
	out     io.Writer
	reply   string
	err     error
}

func (a *agent) work(ctx context.Context, path string) error {
	// The last picture is taken at once, so the cursor must not be on its way.
	_, a.err = a.session.CallTool(ctx, &mcp.CallToolParams{Name: "set_agent_cursor_motion", Arguments: args{"glide_duration_ms": 0}})
	a.call(ctx, "list_windows", nil)
	window := a.number(`window (\d+) "Untitled`)
	a.call(ctx, "get_window_state", args{"window_id": window})
	document := a.number(`\[(\d+)\] textbox`)
	a.call(ctx, "type_text", args{"window_id": window, "element_index": document, "text": invoice})
	a.call(ctx, "invoke_menu", args{"window_id": window, "path": []string{"File", "Save As..."}})
	dialog := a.number(`window (\d+) .*"Save As"`)
	a.call(ctx, "set_value", args{"window_id": dialog, "role": "textbox", "name": "Name:", "value": path})
	a.call(ctx, "click", args{"window_id": dialog, "role": "button", "name": "Save"})
	a.call(ctx, "wait_for", args{"title": fileName})
	a.call(ctx, "click", args{"window_id": window, "element_index": document})
	a.call(ctx, "get_window_state", args{"window_id": window, "query": "Total"})
	return a.err
}

func (a *agent) call(ctx context.Context, tool string, arguments args) {
	if a.err != nil {
		return
	}
	start := time.Now()
	result, err := a.session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		a.err = fmt.Errorf("%s: %w", tool, err)
		return
	}
	a.reply = ""
	for _, block := range result.Content {
		if text, ok := block.(*mcp.TextContent); ok {
			a.reply += text.Text + "\n"
		}
	}
	if result.IsError {
		a.err = fmt.Errorf("%s was refused: %s", tool, strings.TrimSpace(a.reply))
		return
	}
	tell(a.out, start, tool, a.reply)
}

// number returns what the pattern's group matches in the last reply.
func (a *agent) number(pattern string) (n uint64) {
	if match := regexp.MustCompile(pattern).FindStringSubmatch(a.reply); match != nil {
		n, _ = strconv.ParseUint(match[1], 10, 64)
	} else if a.err == nil {
		a.err = fmt.Errorf("nothing matches %s in the reply:\n%s", pattern, a.reply)
	}
	return n
}

// tell prints a step with its time and the start of its reply.
func tell(out io.Writer, start time.Time, step, reply string) {
	const maxLines, maxWidth = 4, 88
	fmt.Fprintf(out, "%5d ms  %s\n", time.Since(start).Milliseconds(), step)
	lines := strings.FieldsFunc(reply, func(r rune) bool { return r == '\n' })
	if len(lines) > maxLines {
		lines = append(lines[:maxLines-1], fmt.Sprintf("(%d more lines)", len(lines)-maxLines+1))
	}
	for _, line := range lines {
		if runes := []rune(line); len(runes) > maxWidth {
			line = string(runes[:maxWidth-1]) + "…"
		}
		fmt.Fprintf(out, "            %s\n", line)
	}
}
