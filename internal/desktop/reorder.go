package desktop

import "context"

// A Reorderer is an [Input] whose app may not keep quick keys in order. The driver
// then inserts text where the field allows that.
type Reorderer interface {
	MayReorder(ctx context.Context) bool
}
