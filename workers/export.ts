import { expose } from "comlink";
import * as tasks from "../src/ui/features/export/export-tasks";

expose(tasks);
