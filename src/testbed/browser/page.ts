// The script of a page without charts.
import "./tables.js";
import "./filter.js";
