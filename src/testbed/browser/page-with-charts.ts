// The script of a page with charts.
import "./page.js";
import "./controls.js";
