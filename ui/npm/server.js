// What a server-side renderer imports. It has no elements to define; the browser's copy does that.
export {};
