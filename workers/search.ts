import { expose } from "comlink";
import * as tasks from "../src/ui/services/search/search-tasks";

expose({ ...tasks });
