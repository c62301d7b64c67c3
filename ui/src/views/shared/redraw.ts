// Import this wherever the views are rendered.
//
// @preact/signals lets a component that has state, or reads a signal, skip its parent's render when its
// props are the same objects as before. The world and the history change in place, so the same member or
// request may have new content. Without that shortcut, a new scene redraws everything below its reader.
import "@preact/signals";
import { Component } from "preact";

Component.prototype.shouldComponentUpdate = undefined;
