usage:
  mandatory-flags:
    desc: Install the package first, with `make install`, since the rule files import it.
    flags: ""
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
