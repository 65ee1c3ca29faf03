package browser

import (
	"context"
	"fmt"

	"reasonix/providers"
	"reasonix/tools"
)

// maxHeight is where a whole page is cut, since scaled to fit a model it could not be read.
const maxHeight = 4000

type area struct {
	X      float64 `json:"x"`
	Y      float64 `json:"y"`
	Width  float64 `json:"width"`
	Height float64 `json:"height"`
	Scale  float64 `json:"scale"`
}

// screenshot adds the window, scrolled to the target if there is one, or the whole page to a call's images.
func (t *tab) screenshot(ctx context.Context, call *tools.Call, page *outline, args arguments) (string, error) {
	if args.Target != "" {
		e, err := pick(call, page, args.Target)
		if err == nil {
			err = t.call(ctx, "DOM.scrollIntoViewIfNeeded", nodeParams{e.node}, nil)
		}
		if err != nil {
			return "", err
		}
	}
	var metrics struct {
		CSSContentSize    area
		CSSLayoutViewport struct{ PageY float64 }
	}
	if err := t.call(ctx, "Page.getLayoutMetrics", nil, &metrics); err != nil {
		return "", err
	}
	var params struct {
		Clip   *area `json:"clip,omitempty"`
		Beyond bool  `json:"captureBeyondViewport"`
	}
	size, top, height := metrics.CSSContentSize, metrics.CSSLayoutViewport.PageY, float64(windowHeight)
	if args.Full {
		top, height = 0, min(size.Height, maxHeight)
		params.Clip, params.Beyond = &area{Width: float64(t.width), Height: height, Scale: 1}, true
	}
	var shot struct{ Data []byte }
	if err := t.call(ctx, "Page.captureScreenshot", params, &shot); err != nil {
		return "", err
	}
	call.Images = append(call.Images, providers.Image{MediaType: "image/png", Data: shot.Data})
	return fmt.Sprintf("The screenshot shows %d×%.0f pixels from y=%.0f, of a page of %.0f×%.0f.", t.width, height, top, size.Width, size.Height), nil
}
