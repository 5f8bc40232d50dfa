braid_page(sweep_page SUBJECT sweep BODY body.html STYLES sweep.css SCRIPTS charts.js page.js)
