braid_page(report_page SUBJECT run BODY body.html STYLES report.css SCRIPTS time_axis.js charts.js topology.js page.js)
