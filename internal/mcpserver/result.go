package mcpserver

import (
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"deskhand/internal/tools"
)

// A callResult is the SDK's CallToolResult without its nested marshalers, each of
// which would scan the encoded picture again.
type callResult struct {
	mcp.ResultBase
	Content []any `json:"content"`
	IsError bool  `json:"isError,omitempty"`
}

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type imageBlock struct {
	Type string `json:"type"`
	MIME string `json:"mimeType"`
	Data []byte `json:"data"`
}

// calmed rewords the system's errors for a lost connection. On seeing those words,
// some hosts send the call again, a click included.
var calmed = strings.NewReplacer(
	"connect: connection refused", "nothing listens there",
	"transport endpoint is not connected", "the other end has gone",
	"socket is not connected", "the other end has gone",
	"dbus: connection closed by user", "the bus has gone",
)

func result(r tools.Reply) *callResult {
	if r.IsError {
		r.Text = calmed.Replace(r.Text)
	}
	content := []any{textBlock{"text", r.Text}}
	if len(r.Image) > 0 {
		content = append(content, imageBlock{"image", r.MIME, r.Image})
	}
	return &callResult{Content: content, IsError: r.IsError}
}

// A toolList is the SDK's ListToolsResult without the hints that only repeat a
// default, since some hosts put the whole list before the model.
type toolList struct {
	mcp.ResultBase
	Tools []listedTool `json:"tools"`
}

type listedTool struct {
	Name        string             `json:"name"`
	Description string             `json:"description"`
	InputSchema *jsonschema.Schema `json:"inputSchema"`
	Annotations annotations        `json:"annotations"`
}

type annotations struct {
	ReadOnly    bool  `json:"readOnlyHint,omitempty"`
	Destructive *bool `json:"destructiveHint,omitempty"` // means nothing for a read
}

func listResult(specs []tools.Spec) *toolList {
	list := &toolList{Tools: make([]listedTool, len(specs))}
	for i, spec := range specs {
		list.Tools[i] = listedTool{spec.Name, spec.Description, spec.Schema, annotations{ReadOnly: spec.ReadOnly}}
		if !spec.ReadOnly {
			list.Tools[i].Annotations.Destructive = &spec.Destructive
		}
	}
	return list
}

// instructions leaves out the way of working for a set that lacks its tools, and
// keeps the closing warning about screen text.
func instructions(set tools.Set) string {
	if set == tools.Window || set == tools.Screen {
		return tools.Instructions[strings.LastIndex(tools.Instructions, ". ")+len(". "):]
	}
	return tools.Instructions
}
