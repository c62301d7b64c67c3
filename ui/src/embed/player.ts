// The module that embed.js loads, and that the npm package is.
import { engine, library } from "../sources/site";
import { definePlayer } from "./element";

definePlayer({ engine, library });
