import { mount } from "./parts/mount.js";
import { Report } from "./report/report.js";

mount(<Report />);
